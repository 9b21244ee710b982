"""Confining a program with Linux's Landlock, which needs no namespaces and so works in most containers.

    python -I -S landlock.py [READABLE ...] -- PROGRAM [ARGUMENT ...]

The program can write only in the current folder, and read only there and in those named. All else that the kernel's
Landlock governs is denied. That leaves it the names and sizes of other files, and on older kernels the network, so
this is for TeX and Ghostscript, whose languages open no sockets, and never for a model's own programs.
"""

import ctypes
import os
import struct
import sys
from pathlib import Path

# From the kernel's headers. These calls have the same numbers on every common architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PATH_BENEATH, SET_NO_NEW_PRIVS = 1, 38
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE, _, MAKE_DIR, MAKE_FILE = (1 << n for n in range(9))
TRUNCATE = 1 << 14
OWN_FOLDER = WRITE_FILE | READ_FILE | READ_DIR | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE | TRUNCATE


def in_landlock(command: list[str], readable: list[str]) -> list[str]:
    """A command that runs `command` confined, and fails without running it where there is no Landlock."""
    return [sys.executable, "-I", "-S", __file__, *readable, "--", *command]


def _restrict(readable: list[str]) -> None:
    libc = ctypes.CDLL(None)

    def call(*arguments: int | bytes) -> int:
        return int(libc.syscall(*(ctypes.c_long(x) if isinstance(x, int) else x for x in arguments)))

    def ruleset(rights: list[int]) -> int:
        return call(CREATE_RULESET, struct.pack("3Q", *rights), 24, 0)

    # Rights over files, over the network and over other processes. Each release adds bits, and refuses unknown ones.
    denied = [0, 0, 0]
    for kind in range(3):
        while (probe := ruleset([(2 * x + 1) * (at == kind) for at, x in enumerate(denied)])) >= 0:
            os.close(probe)
            denied[kind] = 2 * denied[kind] + 1
    rules = ruleset(denied)
    allowed = {name: EXECUTE | READ_FILE | READ_DIR * Path(name).is_dir() for name in readable if Path(name).exists()}
    allowed |= {os.curdir: OWN_FOLDER, os.devnull: READ_FILE | WRITE_FILE | TRUNCATE}
    for name, rights in allowed.items():
        call(ADD_RULE, rules, PATH_BENEATH, struct.pack("=Qi", rights & denied[0], os.open(name, os.O_PATH)), 0)
    if libc.prctl(SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))) or call(RESTRICT_SELF, rules, 0):
        sys.exit("this kernel does not allow Landlock.")


if __name__ == "__main__":
    if sys.platform != "linux":
        sys.exit("only Linux has Landlock.")
    split = sys.argv.index("--")
    _restrict(sys.argv[1:split])
    os.execv(sys.argv[split + 1], sys.argv[split + 1 :])
