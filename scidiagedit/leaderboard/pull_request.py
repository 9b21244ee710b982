"""The submissions that a commit adds. It is a stranger's, so its files are read from git and never checked out."""

import re
import subprocess
from pathlib import Path

from scidiagedit.core.errors import ItemError, UserError

RESULTS = "leaderboard/results"
SUBMITTED = re.compile(rf"{RESULTS}/([A-Za-z0-9][\w-]{{0,99}})\.(json|zip)", re.ASCII)
# With or without the executable bit, which some file systems set on everything. Not a link, nor a submodule.
PLAIN_MODES = ("100644", "100755")
# GitHub takes no larger file.
LARGEST_FILE = 100 * 2**20
# Each takes minutes to verify.
MOST_SUBMISSIONS = 10


def extract_submissions(clone: Path, commit: str, folder: Path) -> list[Path]:
    """Write what `commit` adds to the clone's HEAD into `folder`, and return the result files.

    Raises `ItemError` if it does anything else.
    """
    blobs = {}
    changes = _git(clone, "diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--end-of-options", f"HEAD...{commit}")
    fields = changes.decode(errors="replace").split("\0")[:-1]
    for change, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, status = change.split()
        if status != "A" or not SUBMITTED.fullmatch(path) or mode not in PLAIN_MODES:
            raise ItemError(
                f"it changes {path[:200]}. A submission only adds the two files that `submit` writes to {RESULTS}/. "
                "Make any other change in a pull request of its own."
            )
        if int(_git(clone, "cat-file", "-s", blob)) > LARGEST_FILE:
            raise ItemError(f"{path} is larger than {LARGEST_FILE >> 20} MiB. Ask a maintainer to verify it by hand.")
        blobs[folder / Path(path).name] = blob
    results = sorted({path.with_suffix(".json") for path in blobs})
    if not 1 <= len(results) <= MOST_SUBMISSIONS:
        raise ItemError(f"it adds {len(results)} submissions. Add from 1 to {MOST_SUBMISSIONS}.")
    for file in (result.with_suffix(suffix) for result in results for suffix in (".json", ".zip")):
        if file not in blobs:
            raise ItemError(f"it lacks {RESULTS}/{file.name}. Add both of the files that `submit` writes.")
        file.write_bytes(_git(clone, "cat-file", "blob", blobs[file]))
    return results


def _git(clone: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=clone, capture_output=True, check=False)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UserError(f"git failed ({reason}). Run this at the top of a clone that has fetched the commit.")
    return done.stdout
