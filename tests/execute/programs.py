"""The kinds of program, and the right result of each."""

import re
import struct
from pathlib import Path
from typing import NamedTuple

import generate_ir
import generate_opencl
import host
from errors import Unsupported
from evaluate_ir import evaluate
from print_ir import Printer
from trials import INPUTS, WORDS

KINDS = [
    "opencl",  # scoped and aligned arrays, stored and compared addresses, calls and spills
    "addresses",  # lives that overlap or restart, and addresses that PHIs or memory carry into the next life
    "pixel",  # a shader that spills in WQM and in Exact mode, and reads its helper lanes
    "whole-wave",  # whole-wave spills, values and functions
]
ROTATION = ["opencl"] * 6 + ["addresses"] * 2 + ["pixel", "whole-wave"]


class Program(NamedTuple):
    name: str  # of its file, whose suffix tells the language
    source: str


def result_line(out: bytes) -> str:
    """IR carries its results, one line for each of INPUTS, so that a saved file can be judged again."""
    return "; out:" + "".join(f" {n}={word:x}" for n, word in enumerate(memoryview(out).cast("I")) if word)


def parse_result(line: str) -> bytes:
    words = {int(n): int(word, 16) for n, word in re.findall(r"(\d+)=([0-9a-f]{1,8})", line)}
    return struct.pack(f"<{WORDS}I", *(words.get(n, 0) for n in range(WORDS)))


def generate(seed: int, kind: str | None = None) -> Program:
    kind = kind or ROTATION[seed % len(ROTATION)]
    if kind == "opencl":
        return Program(f"{kind}-{seed}.cl", generate_opencl.Generator(seed).kernel())
    tree = generate_ir.Generator(seed, kind).generate()
    omitted, outs = evaluate(tree)
    lines = ["; flags: " + " ".join(tree.flags), *map(result_line, outs), Printer(tree, omitted).module()]
    return Program(f"{kind}-{seed}.ll", "\n".join(lines))


def expected(source: Path, folder: Path) -> list[bytes]:
    """The final `out` for each of INPUTS. `folder` takes temporary files."""
    if source.suffix == ".cl":
        return host.results(source, folder)
    lines = re.findall("^; out:.*", source.read_text(), re.MULTILINE)
    if len(lines) != len(INPUTS):
        raise Unsupported(f"IR needs {len(INPUTS)} lines '; out: INDEX=HEX ...' with its results")
    return [parse_result(line) for line in lines]
