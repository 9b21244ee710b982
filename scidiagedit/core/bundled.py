"""The fonts and OCR networks on which scores depend. Each is known by its content, which `bundled.txt` states.

They are copied in when the package is built, so that the packages that they come from are not installed with it.
The build imports this module, which must therefore need no library.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scidiagedit.core.errors import StopRun

FOLDER = Path(__file__).with_name("third_party")
ANY_CONTENT = "-"


class Bundled(NamedTuple):
    requirement: str
    source: str
    """Its path in that distribution."""
    sha256: str

    @property
    def distribution(self) -> str:
        return self.requirement.partition("==")[0]

    @property
    def path(self) -> Path:
        return FOLDER / self.distribution / Path(self.source).name

    @property
    def is_in_place(self) -> bool:
        return self.path.is_file() and self.sha256 in (ANY_CONTENT, hashlib.sha256(self.path.read_bytes()).hexdigest())


@cache
def manifest() -> list[Bundled]:
    lines = Path(__file__).with_name("bundled.txt").read_text(encoding="utf-8").splitlines()
    return [Bundled(*line.split()) for line in lines if line and not line.startswith("#")]


@cache
def bundled_file(name: str) -> Path:
    file = next(each for each in manifest() if each.path.name == name)
    if not file.is_in_place:
        raise StopRun(f"{file.path} is missing or was changed, so scores would differ. Install scidiagedit again.")
    return file.path
