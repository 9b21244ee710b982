import os
import venv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.core.pictures import decode
from scidiagedit.editors.output import read_output
from scidiagedit.editors.registry import open_editor
from scidiagedit.editors.settings import EditorSettings
from tests.support.editing import edit_request, opened, write
from tests.support.plain_tasks import png

UNRULY = """
    import asyncio, ctypes, os, sys, time, urllib.error
    from scidiagedit.editors.protocol import Edit, Unavailable

    def status(code):
        return urllib.error.HTTPError("http://127.0.0.1/", code, "", {}, None)

    def throw(error, cause=None):
        raise error from cause

    def edit(request):
        print("chatter")
        return eval(request.task_id)
"""


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    with opened(write(tmp_path_factory.mktemp("plugin") / "random.py", UNRULY), timeout=6) as editor:
        yield lambda code: editor.edit(replace(edit_request(), task_id=code))


@pytest.mark.parametrize(
    ("code", "category"),
    [
        ("1 / 0", "raised"),
        ("input()", "raised"),
        ("throw(status(400))", "raised"),
        ("Edit(request.svg, cost=-1)", "raised"),
        ("throw(BrokenPipeError())", "raised"),
        ("throw(RuntimeError('step budget exceeded at x=503'))", "raised"),
        ("sys.exit(3)", "exited"),
        ("os.fork() and os._exit(1) or time.sleep(60)", "exited"),
        ("os._exit(0)", "exited"),
        ("time.sleep(60)", "timed_out"),
        ("None", "no_output"),
        ("42", "unreadable"),
    ],
)
def test_a_failure_is_named_and_costs_only_its_own_task(unruly, code, category):
    assert unruly(code).outcome.category == category
    assert unruly("request.svg").outcome == edit_request().svg.encode()


def test_an_exception_says_where_it_was_raised(unruly):
    attempt = unruly("throw(KeyError('label'))")
    assert attempt.outcome.detail == "KeyError at random.py, line 9: 'label'"
    assert "in throw" in attempt.trace
    assert unruly("throw(os.environ['UNSET'])").outcome.detail.startswith("KeyError at <string>")


@pytest.mark.parametrize("mode", ["RGB", "P", "CMYK"])
def test_an_image_keeps_its_colours_on_the_way(unruly, mode):
    data = unruly(f"request.image.point(lambda _: 51).convert('{mode}')").outcome
    assert decode(data).convert("RGB").getcolors() == [(800, (51, 51, 51))]


@pytest.mark.parametrize(
    "error",
    [
        *("status(429)", "status(503)", "ConnectionResetError()", "Unavailable()", "RuntimeError(), status(500)"),
        "ExceptionGroup('tasks', [KeyError(), status(502)])",
    ],
)
def test_a_providers_outage_is_not_the_editors_failure(unruly, error):
    with pytest.raises(ItemError, match="unavailable"):
        unruly(f"throw({error})")


def test_a_bad_key_stops_the_run(unruly):
    with pytest.raises(StopRun, match="401"):
        unruly("throw(status(401))")


def test_an_async_editor_may_report_a_cost_and_a_trace(unruly):
    attempt = unruly("asyncio.sleep(0, Edit(request.image, cost=0.25, trace='thought hard'))")
    assert (attempt.outcome[:4], attempt.cost, attempt.trace) == (b"\x89PNG", 0.25, "thought hard")


def test_a_class_in_a_module_is_made_with_the_options(tmp_path, monkeypatch):
    code = """
        class Renamer:
            def __init__(self, to):
                self.to = to

            async def edit(self, request):
                return request.svg.replace("α", self.to)
    """
    write(tmp_path / "lab" / "editors.py", code)
    monkeypatch.chdir(tmp_path)
    with opened("lab.editors:Renamer", options={"to": "γ"}) as editor:
        assert "γ 1" in editor.edit(edit_request()).outcome.decode()
        assert editor.name == "lab.editors.Renamer"


def test_the_example_plugin_is_found_through_its_entry_point(tmp_path, monkeypatch):
    import tomllib

    example = Path(__file__).parents[2] / "eval" / "example_plugin"
    [(group, points)] = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"].items()
    lines = "\n".join(f"{name} = {target}" for name, target in points.items())
    write(tmp_path / "example-1.dist-info" / "entry_points.txt", f"[{group}]\n{lines}")
    write(tmp_path / "example-1.dist-info" / "METADATA", "Name: example")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(example)
    with opened("find-and-replace") as editor:
        assert ">R&amp;D<" in editor.edit(edit_request('Change the label "α 1" to "R&D".')).outcome.decode()


WITH_PROCESSES = """
    import argparse, atexit, multiprocessing
    from pathlib import Path

    argparse.ArgumentParser().parse_args()

    def rename(request):
        return request.svg.replace("α", "γ")

    def edit(request):
        atexit.register(Path(__file__).with_name("ended").touch)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return pool.apply(rename, [request])
"""


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """An environment with nothing in it but a module of its own, `lab`, which is also an installed plugin."""
    folder = tmp_path_factory.mktemp("son environnement")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    write(packages / "lab.py", "class Text(str): pass\nedit = lambda request: Text(request.svg.replace('α', 'δ'))")
    write(packages / "lab-1.dist-info" / "entry_points.txt", "[scidiagedit.editors]\nlab-editor = lab:edit")
    write(packages / "lab-1.dist-info" / "METADATA", "Name: lab")
    return folder


@pytest.mark.parametrize("name", ["my-editor.py", "editor.v2.py"])
def test_a_plugin_may_do_what_a_script_does_such_as_start_processes(tmp_path, name, bare_python):
    with opened(write(tmp_path / name, WITH_PROCESSES), python=str(bare_python), timeout=30) as editor:
        assert "γ 1" in editor.edit(edit_request()).outcome.decode()
    assert (tmp_path / "ended").exists()


def test_and_so_it_may_in_our_own_environment(tmp_path):
    with opened(write(tmp_path / "plugin.py", WITH_PROCESSES), timeout=60) as editor:
        assert "γ 1" in editor.edit(edit_request()).outcome.decode()


def test_a_plugin_runs_in_an_environment_without_scidiagedit_and_still_has_its_names(tmp_path, bare_python):
    code = """
        import importlib.util, shutil
        import lab
        from scidiagedit import Edit, EditRequest, Figure, Unavailable

        assert not importlib.util.find_spec("lxml")

        async def edit(request: EditRequest, panel):
            if request.instruction == "Wait.":
                raise Unavailable("busy")
            figure = Figure(lab.edit(request), {"cat.png": bytes.fromhex(panel)})
            return Edit(figure, cost=0.5, trace=shutil.which("python"))
    """
    plugin, python, request = write(tmp_path / "plugin.py", code), bare_python / "bin" / "python", edit_request()
    with opened(plugin, python=os.path.relpath(python), options={"panel": png("green").hex()}) as editor:
        attempt = editor.edit(request)
        with pytest.raises(ItemError, match="unavailable"):
            editor.edit(edit_request("Wait."))
    figure = read_output(attempt.outcome, request.figure)
    assert ("δ 1" in figure.svg, list(figure.panels.values()), attempt.cost) == (True, [png("green")], 0.5)
    assert Path(attempt.trace).parent.resolve() == python.parent.resolve()
    with pytest.raises(UserError, match="No module named 'lab'"):
        opened(plugin)


def test_a_plugin_that_is_installed_there_is_found_by_its_name(bare_python):
    with opened("lab-editor", python=str(bare_python)) as editor:
        assert "δ 1" in editor.edit(edit_request()).outcome.decode()


@pytest.mark.parametrize(
    ("editor", "python", "message"),
    [
        ("lab:edit", "no/such/python", "there is no Python at"),
        ("lab:edit", "false", "cannot load the editor lab"),
        ("other-editor", None, "has no plugin of that name"),
        ("cmd:true", None, "is for a Python plugin"),
    ],
)
def test_a_mistake_with_the_interpreter_is_named(editor, python, message, bare_python):
    with pytest.raises(UserError, match=message):
        opened(editor, python=python or str(bare_python))


@pytest.mark.parametrize(
    ("code", "options", "message"),
    [
        ("import missing_thing", {}, "ModuleNotFoundError at plugin.py, line 1"),
        ("def edits(request): pass", {}, "Did you mean edits"),
        ("def edit(request, rounds=1): pass", {"round": 2}, "unexpected keyword argument 'round'"),
    ],
)
def test_a_plugin_that_cannot_be_called_is_refused_before_any_task(tmp_path, code, options, message):
    with pytest.raises(UserError, match=message):
        opened(write(tmp_path / "plugin.py", code), options=options)


WRITES = """
    import os, time
    from pathlib import Path

    def edit(request, name):
        here = Path(__file__).parent
        (here / f"{os.getpid()}.started").touch()
        while len(list(here.glob("*.started"))) < 2:
            time.sleep(0.01)
        file = here / name.format(os.getpid())
        if name != "fixed.svg":
            file.write_text(request.svg)
        return file
"""


@pytest.mark.parametrize(("name", "stops"), [("out.svg", True), ("{}.svg", False), ("fixed.svg", False)])
def test_processes_that_write_one_output_file_stop_the_run(tmp_path, name, stops):
    write(tmp_path / "fixed.svg", edit_request().svg)
    settings = EditorSettings.of(str(write(tmp_path / "plugin.py", WRITES)), options={"name": name})
    with open_editor(settings, [], None, 2) as editor, ThreadPoolExecutor(2) as threads:
        errors = [each.exception() for each in [threads.submit(editor.edit, edit_request()) for _ in range(2)]]
    assert [type(error) for error in errors if error] == [StopRun] * stops
