"""The kinds of program, and the right result of each."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import generate_opencl
import host


class Program(NamedTuple):
    name: str  # of its file, whose suffix tells the language
    source: str


KINDS: dict[str, tuple[str, Callable[[int], str]]] = {
    "opencl": (".cl", lambda seed: generate_opencl.Generator(seed).kernel()),
}
ROTATION = ["opencl"]


def generate(seed: int, kind: str | None) -> Program:
    kind = kind or ROTATION[seed % len(ROTATION)]
    suffix, write = KINDS[kind]
    return Program(f"{kind}-{seed}{suffix}", write(seed))


def expected(source: Path, folder: Path) -> list[bytes]:
    return host.results(source, folder)
