import os
import signal
import subprocess
import sys
import time

import pytest

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.core.parallel import Crashed, TimedOut, Workers, process_map, thread_map


def test_a_crash_or_a_hang_costs_one_call():
    with Workers(1) as workers:
        with pytest.raises(Crashed):
            workers.call(os.abort, timeout=60)
        with pytest.raises(TimedOut):
            workers.call(time.sleep, 60, timeout=0.5)
        assert workers.call(abs, -2, timeout=60) == 2


def test_a_bad_item_does_not_end_the_batch():
    results = dict(process_map(int, ["1", "x", "3"], jobs=2, timeout=60))
    assert (results["1"], results["3"]) == (1, 3)
    assert isinstance(results["x"], ItemError)
    assert "ValueError" in str(results["x"])


def test_what_a_worker_prints_stays_off_standard_output(capfd):
    with Workers(1) as workers:
        workers.call(os.write, 1, b"noise", timeout=60)
    assert capfd.readouterr() == ("", "noise")


def test_a_stop_ends_the_batch_before_later_items_start():
    started = []

    def refuse(item):
        started.append(item)
        raise StopRun("blocked")

    with pytest.raises(StopRun):
        list(thread_map(refuse, range(100), jobs=2))
    assert len(started) <= 2


def test_a_worker_that_is_busy_in_native_code_dies_with_its_parent():
    # The pattern backtracks for ever, and holds the interpreter's lock while it does.
    hang = "import os, re; print(os.getpid(), flush=True); re.match('(a+)+b', 'a' * 99)"
    script = f"from scidiagedit.core.parallel import Workers; Workers(1).call(exec, {hang!r}, timeout=600)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        worker = int(parent.stderr.readline())
        parent.terminate()
        try:
            parent.communicate(timeout=60)  # the pipe stays open for as long as the worker lives
        except subprocess.TimeoutExpired:
            os.kill(worker, signal.SIGKILL)
            pytest.fail("the worker outlived its parent")
