from pathlib import Path

import pytest

from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.editors.sources import first_changed
from tests.support.editing import edit_request, opened, write

UNRULY = """
    import asyncio, ctypes, os, sys, time, urllib.error
    from scidiagedit.editors.protocol import Edit, Unavailable

    def status(code):
        return urllib.error.HTTPError("http://127.0.0.1/", code, "", {}, None)

    def throw(error, cause=None):
        raise error from cause

    def edit(request):
        print("chatter")
        return eval(request.instruction)
"""


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    with opened(write(tmp_path_factory.mktemp("plugin") / "random.py", UNRULY), timeout=2) as editor:
        yield lambda code: editor.edit(edit_request(code))


@pytest.mark.parametrize(
    ("code", "category"),
    [
        ("1 / 0", "raised"),
        ("input()", "raised"),
        ("throw(status(400))", "raised"),
        ("Edit(request.svg, cost=-1)", "raised"),
        ("sys.exit(3)", "exited"),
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


@pytest.mark.parametrize(
    "error", ["status(429)", "status(503)", "ConnectionResetError()", "Unavailable()", "RuntimeError(), status(500)"]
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


def test_it_depends_on_late_imports_and_data_but_not_on_its_own_log(tmp_path):
    code = """
        import os
        from pathlib import Path

        def edit(request):
            import helper
            here = Path(__file__).parent
            (here / "calls.txt").write_text((here / "calls.txt").read_text() + (here / "prompt.txt").read_text())
            os._exit(1)
    """
    files = {"plugin.py": code, "helper.py": "", "prompt.txt": "a", "calls.txt": "", "unrelated.py": ""}
    for name, text in files.items():
        write(tmp_path / name, text)
    with opened(tmp_path / "plugin.py") as editor:
        assert editor.edit(edit_request()).outcome.category == "exited"
        sources = editor.sources()
    assert {Path(path).name for path in sources if path.startswith(str(tmp_path))} == {
        "plugin.py",
        "helper.py",
        "prompt.txt",
    }
    assert first_changed(sources) is None
    write(tmp_path / "prompt.txt", "b")
    assert first_changed(sources) == str(tmp_path / "prompt.txt")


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
