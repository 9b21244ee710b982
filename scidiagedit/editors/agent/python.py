"""Running the agent's Python. There is no way to run it other than confined."""

import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from scidiagedit.core.confinement import Limits, run_confined
from scidiagedit.core.parallel import ONE_THREAD

LIBRARIES = ("lxml", "numpy", "PIL")
# The script is outside the workspace, where it would be among the agent's own files.
SCRIPT = "script.py"


def run_python(code: str, folder: Path, limits: Limits) -> str:
    """What it printed, and how it ended."""
    interpreter, shared = Path(sys.executable).resolve(), Path(sys.base_prefix, "lib")
    # Only the folders of libraries: an environment's own folder may also hold a project, with its data and keys.
    origins = (spec.origin for name in LIBRARIES if (spec := find_spec(name)) and spec.origin)
    packages = sorted({Path(origin).parents[1] for origin in origins})
    variables = {"PYTHONPATH": ":".join(map(str, packages)), "PYTHONHASHSEED": "0", "LD_LIBRARY_PATH": str(shared)}
    with TemporaryDirectory(prefix="scidiagedit-") as name:
        script = Path(name, SCRIPT)
        script.write_text(code, encoding="utf-8")
        finished = run_confined(
            [str(interpreter), "-B", "-u", str(script)],
            folder,
            limits,
            readable=[interpreter, shared, Path(sysconfig.get_path("stdlib")), *packages, script],
            variables=variables | ONE_THREAD,
        )
    printed = finished.printed.replace(str(script), SCRIPT).rstrip()
    if finished.passed:
        return f"{printed}\nIt was stopped at the limit of {finished.passed}.".lstrip()
    if finished.status:
        return f"{printed}\nIt ended with status {finished.status}.".lstrip()
    return printed or "It ran, and printed nothing."
