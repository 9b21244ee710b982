from pathlib import Path

import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.editors.secrets import Secrets
from scidiagedit.editors.settings import EditorSettings
from tests.support.editing import opened, write

SHIPPED = sorted((Path(__file__).parents[2] / "eval" / "editors").glob("*.toml"))


def test_the_command_line_overrides_the_file(tmp_path):
    file = write(tmp_path / "a.toml", 'editor = "a.py"\nname = "A"\ntimeout = 5\n[options]\nx = 1\ny = 2')
    settings = EditorSettings.of(str(file), name=None, timeout=9, options={"y": 3})
    assert (settings.name, settings.timeout, settings.options, settings.base) == ("A", 9, {"x": 1, "y": 3}, tmp_path)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    file = tmp_path / "a.TOML"
    file.write_bytes('\ufeffEditor = "rules"\r\n\r\n[Model-Options]\r\ntop_p = 1\r\n'.encode())
    assert EditorSettings.of(str(file)) == EditorSettings(editor="rules", model_options={"top_p": 1}, base=tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("editor = rules", "line 1"),
        ('editor = "rules"\ntimout = 3', "Did you mean timeout"),
        ('editor = "rules"\ntimeout = "10 min"', "timeout"),
        ('editor = "rules"\ntimeout = true', "timeout"),
        ('[options]\neditor = "rules"', "names no editor"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        EditorSettings.of(str(write(tmp_path / "a.toml", text)))


def test_the_shipped_files_are_valid():
    assert {"image", "single-pass"} < {EditorSettings.of(str(file)).editor for file in SHIPPED}


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("singlepass", {}, "Did you mean single-pass"),
        ("single-pass", {}, "needs a model"),
        ("absent.py:edit", {}, "no file absent.py"),
        ("identity", {"options": {"x": 1}}, "no option x"),
    ],
)
def test_a_mistaken_editor_gets_one_line(spec, settings, message):
    with pytest.raises(UserError, match=message):
        opened(spec, **settings)


def test_keys_are_masked_wherever_they_were_given(monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "from-the-environment")
    options = {"api_key": "from-an-option", "max_tokens": 5, "url": "https://me:from-an-address@lab.test/"}
    secrets = Secrets("cmd:HF_TOKEN=from-a-variable agent --api-key from-a-flag --model kept-as-it-is", options)
    text = "from-the-environment from-an-option from-an-address from-a-variable from-a-flag kept-as-it-is"
    assert secrets.masked(text) == "*** *** *** *** *** kept-as-it-is"
    assert secrets.masked_options(options) == {"api_key": "***", "max_tokens": 5, "url": "https://me:***@lab.test/"}
