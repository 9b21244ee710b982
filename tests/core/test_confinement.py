"""Each guard is tried on a file or a server of the test's own, and beside a control that shows the try is real."""

import socket
import subprocess
import sys
import time

import psutil
import pytest

from scidiagedit.core.confinement import KEPT_BYTES, Limits
from scidiagedit.editors.agent.python import run_python
from tests.support.agents import needs_bubblewrap

pytestmark = needs_bubblewrap


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work é").mkdir()
    return tmp_path / "work é"


def unconfined(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


def test_code_has_its_libraries_and_its_folder(folder):
    (folder / "in.txt").write_text("3")
    code = "import lxml.etree, numpy, PIL.Image\nopen('out.txt', 'w').write(open('in.txt').read() * 2)\nprint('é')"
    assert run_python(code, folder, Limits()) == "é"
    assert (folder / "out.txt").read_text() == "33"


def test_an_error_reads_the_same_each_time(folder):
    first, second = (run_python("1 / 0", folder, Limits()) for _ in range(2))
    assert first == second
    assert first.endswith("ZeroDivisionError: division by zero\nIt ended with status 1.")


def test_code_cannot_reach_a_server(folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket\nsocket.create_connection({server.getsockname()}, 5)\nprint('reached')"
        assert "ConnectionRefusedError" in run_python(code, folder, Limits())
        assert unconfined(code) == "reached"


def test_code_sees_no_key(folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-for-this-test")
    code = "import os\nprint(dict(os.environ))"
    assert "sk-made-up" in unconfined(code)
    printed = run_python(code, folder, Limits())
    assert "PYTHONPATH" in printed
    assert "sk-made-up" not in printed


def test_code_cannot_read_or_change_a_file_beside_its_folder(folder):
    (dataset := folder.parent / "dataset.txt").write_text("the answers")
    reading = f"print(open({str(dataset)!r}).read())"
    assert unconfined(reading) == "the answers"
    for code in (reading, "open('../dataset.txt').read()"):
        assert "FileNotFoundError" in run_python(code, folder, Limits())
    assert "Error" in run_python(f"open({str(dataset)!r}, 'w').write('lost')", folder, Limits())
    assert dataset.read_text() == "the answers"


def test_only_its_folder_is_writable(folder):
    code = "import os, sys\nprint([p for p in ('.', '/', '/dev/shm', '/usr/lib', *sys.path) if os.access(p, os.W_OK)])"
    assert run_python(code, folder, Limits()) == "['.']"


CHILDREN = "import os, time\nfor _ in range({}):\n    if not os.fork():\n        {}\n        break\ntime.sleep(30)"


@pytest.mark.parametrize(
    ("code", "limits", "said"),
    [
        ("import time\ntime.sleep(30)", Limits(seconds=0.3), "limit of 0.3 s"),
        ("bytearray(300 << 20)", Limits(memory=200 << 20), "MemoryError"),
        (CHILDREN.format(3, "held = b'x' * (50 << 20)"), Limits(memory=120 << 20), "limit of 120 MB of memory"),
        (CHILDREN.format(6, "pass"), Limits(processes=5), "limit of 5 processes"),
        (CHILDREN.format(3, "open(str(os.getpid()), 'w').write('x' * 600_000)"), Limits(disk=1 << 20), "1 MB on disk"),
    ],
    ids=["time", "memory", "memory of all processes", "processes", "disk"],
)
def test_code_is_stopped_at_a_limit(folder, code, limits, said):
    assert said in run_python(code, folder, limits)


# Not a limit on time, which could pass before the child has started.
TOO_MANY_FILES = "for n in range(60): open(str(n), 'w')\ntime.sleep(600)"


@pytest.mark.parametrize("ending", ["", TOO_MANY_FILES], ids=["finished", "stopped"])
def test_nothing_that_code_starts_outlives_it(folder, ending):
    child = "if not os.fork():\n    os.setsid()\n    while True: open('beat', 'a').write('.'); time.sleep(0.01)"
    before = set(psutil.Process().children(recursive=True))
    code = f"import os, time\n{child}\nwhile not os.path.exists('beat'): pass\n{ending}"
    assert ("limit of 50 files" in run_python(code, folder, Limits(files=50))) == bool(ending)
    beats = (folder / "beat").read_text()
    time.sleep(0.2)
    assert (folder / "beat").read_text() == beats
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_long_output_keeps_its_ends(folder):
    printed = run_python("print('first', 'x' * 10**6, 'last')", folder, Limits())
    assert (printed[:5], printed[-4:]) == ("first", "last")
    assert len(printed) < KEPT_BYTES + 100
