"""Compares the code object of a plain build with the launcher's."""

import json
import re
import subprocess
from collections import Counter
from typing import Any

FIGURES = ("scratch", "vgprs", "code_bytes")


def text_of(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def kernels(framefold: str, path: str) -> dict[tuple[str, str], dict[str, Any]]:
    """`scan` ends with status 1 for a file without kernels."""
    lines = subprocess.run([framefold, "scan", "--json", path], capture_output=True).stdout.splitlines()
    return {(kernel["gpu"], kernel["function"]): kernel for kernel in map(json.loads, lines)}


def interface(path: str) -> set[str]:
    """Each kernel's arguments, hidden ones too, and each exported symbol, as LLVM's tools list them."""
    notes = text_of("llvm-readelf-22", "--notes", path)
    found = set()
    for kernel in re.split(r"^  - ", notes, flags=re.MULTILINE)[1:]:
        lines = re.findall(
            r"^(?: {6}[ -] \..*| {4}\.(?:symbol|kernarg_segment_\w+):.*)", kernel, re.MULTILINE
        )
        found.add("\n".join(lines))
    for line in text_of("llvm-nm-22", "--dynamic", "--format=posix", path).splitlines():
        found.add(re.sub(r"__hip_cuid_\w+", "__hip_cuid_", " ".join(line.split()[:2])))
    return found - {""}


def compare(framefold: str, plain: str, ours: str, is_code_object: bool) -> Counter[str]:
    """Prints each kernel that differs. It fails if they have other kernels, arguments or symbols."""
    old, new = kernels(framefold, plain), kernels(framefold, ours)
    other = interface(plain) ^ interface(ours) if is_code_object else set()
    if old.keys() != new.keys() or other:
        raise SystemExit(f"{ours} has another interface: {old.keys() ^ new.keys() or other}")
    counts = Counter(kernels=len(old))
    for key, kernel in old.items():
        counts.update({f"plain {figure}": kernel[figure] for figure in FIGURES})
        counts.update({figure: new[key][figure] for figure in FIGURES})
        if any(kernel[figure] != new[key][figure] for figure in FIGURES):
            counts["differing"] += 1
            print("   ", *key, *(f"{figure} {kernel[figure]} -> {new[key][figure]}" for figure in FIGURES))
    return counts
