import errno
import json

import pytest
from filelock import FileLock

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, digest, locked, replacing


class Note(Document):
    text: str


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_document_survives_a_round_trip(tmp_path):
    Note(text="é").save(tmp_path / "note.json")
    assert Note.load(tmp_path / "note.json") == Note(text="é")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"format_version": 2, "text": ""}), "format version 2"),
        (json.dumps({"format_version": 1}), "text: Field required"),
        ("[1", "damaged"),
    ],
)
def test_a_newer_or_damaged_document_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "note.json").write_text(content)
    with pytest.raises(UserError, match=rf"note\.json.*{message}"):
        Note.load(tmp_path / "note.json")


def test_a_digest_tells_where_its_parts_end():
    assert digest(b"ab", b"c") != digest(b"a", b"bc")


def test_a_folder_in_use_is_refused(tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(UserError, match="another command"), locked(tmp_path):
        pass


def test_a_full_disk_names_the_file_that_was_being_written(tmp_path):
    with pytest.raises(OSError, match=r"note\.json"), replacing(tmp_path / "note.json"):
        raise OSError(errno.ENOSPC, "No space left on device")
