"""Marks for the tests that need an optional program."""

import shutil

import pytest

from scidiagedit.core.confinement import can_confine

needs_tex = pytest.mark.skipif(not (shutil.which("pdflatex") and can_confine()), reason="needs pdflatex and bubblewrap")
needs_gs = pytest.mark.skipif(not (shutil.which("gs") and can_confine()), reason="needs Ghostscript and bubblewrap")
