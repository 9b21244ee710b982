import subprocess

import pytest

from scidiagedit.core.confinement import SYSTEM
from scidiagedit.core.landlock import in_landlock
from tests.support.programs import has_landlock

pytestmark = pytest.mark.skipif(not has_landlock(), reason="needs Landlock")


@pytest.fixture
def shell(tmp_path):
    for name in ("own", "lent", "private"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(f"{name} words")

    def run(line):
        command = in_landlock(["/bin/sh", "-c", line], [*SYSTEM, str(tmp_path / "lent"), str(tmp_path / "absent")])
        return subprocess.run(command, cwd=tmp_path / "own", capture_output=True, text=True, check=False)

    return run


def test_a_program_works_in_its_folder_and_reads_what_it_is_lent(shell):
    assert shell("mkdir new && cat file ../lent/file > new/both && echo > file && cat new/both").stdout == (
        "own wordslent words"
    )


@pytest.mark.parametrize(
    "line",
    [
        "cat ../private/file",
        "ls ../private",
        "ln -s ../private/file link && cat link",
        "ln ../private/file link && cat link",
        "echo > ../private/file",
        "echo > ../lent/file",
        "echo > ../new",
        "rm ../private/file",
    ],
)
def test_it_reaches_no_other_file(shell, tmp_path, line):
    done = shell(line)
    assert done.returncode and not done.stdout and not (tmp_path / "new").exists()
    assert [(tmp_path / name / "file").read_text() for name in ("lent", "private")] == ["lent words", "private words"]
