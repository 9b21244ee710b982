"""Every figure in docs/measurements.md, beside its baseline and its target.

    python benchmarks/all.py

It takes about an hour on two cores, which should be otherwise idle, and needs the corpus in ../shared. Each script
also runs alone.
"""

import os
import subprocess
import sys
from pathlib import Path


def main():
    here = Path(__file__)
    # The scoring scripts call `scidiagedit` by name.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    failed = []
    for script in sorted(set(here.parent.glob("*.py")) - {here, here.with_name("clock.py")}):
        print(f"\n## {script.name}\n", flush=True)
        if subprocess.run([sys.executable, script], env=environment, check=False).returncode:
            failed.append(script.name)
    sys.exit(f"error: these did not finish: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
