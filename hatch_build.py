"""Copies the fonts and networks that scidiagedit/core/bundled.txt lists into the package, as it is built.

The packages that hold them are needed for that alone, and only while a file is missing. For a build with no network,
SCIDIAGEDIT_THIRD_PARTY can name the `third_party` folder of another installation instead.
"""

import os
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parent))

from scidiagedit.core.bundled import FOLDER, Bundled, manifest

COPIES = os.environ.get("SCIDIAGEDIT_THIRD_PARTY")


class Bundle(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if COPIES else sorted({file.requirement for file in missing()})

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        bundle()


def missing() -> list[Bundled]:
    return [file for file in manifest() if not file.is_in_place]


def bundle() -> None:
    for file in missing():
        file.path.parent.mkdir(parents=True, exist_ok=True)
        if COPIES:
            shutil.copyfile(COPIES / file.path.relative_to(FOLDER), file.path)
        else:
            shutil.copyfile(distribution(file.distribution).locate_file(file.source), file.path)
        if not file.is_in_place:
            raise RuntimeError(f"{file.source} of {file.requirement} is not the file that bundled.txt states.")


if __name__ == "__main__":
    bundle()
