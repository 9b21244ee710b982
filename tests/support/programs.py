"""Marks for the tests that need an optional program."""

import shutil
import subprocess
from functools import cache

import pytest

from scidiagedit.core.confinement import SYSTEM, can_confine
from scidiagedit.core.landlock import in_landlock


@cache
def has_landlock():
    return not subprocess.run(in_landlock(["/bin/true"], SYSTEM), capture_output=True, check=False).returncode


def needs(program):
    can_run = shutil.which(program) and (can_confine() or has_landlock())
    return pytest.mark.skipif(not can_run, reason=f"needs {program}, and bubblewrap or Landlock")


needs_tex, needs_gs = needs("pdflatex"), needs("gs")
