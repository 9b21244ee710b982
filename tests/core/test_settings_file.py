import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.core.settings_file import read_settings


@pytest.fixture
def read(tmp_path):
    def typed(text):
        (tmp_path / "a.toml").write_bytes(text.encode())
        return read_settings(tmp_path / "a.toml", ("max_papers", "licence"), "max_papers = 5")

    return typed


def test_settings_read_the_same_however_they_were_typed(read):
    typed = '\ufeffFormat-Version = 1\r\nMax-Papers\xa0=\xa05\r\n\r\nLICENSE = "CC0"'
    assert read(typed) == {"max_papers": 5, "licence": "CC0"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_papers = 1\nmaxPapers = 2", "max_papers twice"),
        ("max_paper = 1", "Did you mean max_papers"),
        ("zzz = 1", "Choose from max_papers, licence"),
        pytest.param("licence = " + "[" * 5000, "not valid TOML", id="nested"),
        ("format_version = 2\nlater = 1", "Upgrade"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)
