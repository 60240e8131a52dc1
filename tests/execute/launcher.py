"""Builds a code object through the framefold-cc that the variable LAUNCHER names."""

import os
import subprocess
from pathlib import Path

from errors import Fault

HIP = "-x hip -nogpuinc -nogpulib --offload-device-only --no-gpu-bundle-output -c".split()


def build(clang: str, options: list[str], source: Path, folder: Path) -> bytes:
    """Raises Fault unless it was joined from several units. `folder` takes it, and the store."""
    output = folder / "units.hsaco"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FRAMEFOLD_")}
    run = subprocess.run(
        [os.environ["LAUNCHER"], clang, *HIP, *options, source, "-o", output],
        env=environment | {"FRAMEFOLD_STORE": str(folder / "store"), "FRAMEFOLD_VERBOSE": "1"},
        capture_output=True,
        text=True,
    )
    units = run.stderr.count(": miss: ") + run.stderr.count(": hit: ")
    if run.returncode or "passed through" in run.stderr or units < 3:
        raise Fault(f"was not built kernel by kernel: {run.stderr}")
    return output.read_bytes()
