"""Runs one wavefront of a finished object: integer code, scratch, calls and divergence, gfx8 to gfx12.

Every instruction completes before the next starts, so waits and hazards are not judged. What is not known
raises Unsupported and is never guessed.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import memory
import scalar
import vector
from addresses import IMAGE
from disassembler import LONGEST, disassemble
from errors import Fault
from instructions import parse
from semantics import Handler
from wavefront import Wave

STEP_LIMIT = 1_000_000


class Step(NamedTuple):
    """A decoded instruction."""

    text: str
    handler: Handler
    arguments: tuple[object, ...]


@cache
def meaning(name: str) -> tuple[Handler, tuple[str, ...]]:
    unit = (
        vector
        if name.startswith("v_")
        else scalar
        if name.startswith("s_") and "_load_" not in name
        else memory
    )
    found: tuple[Handler, tuple[str, ...]] = unit.semantics.find(name)
    return found


@lru_cache(maxsize=100_000)
def decode(text: str, generation: int) -> Step:
    parts = [parse(part, generation) for part in text.split(" :: ")]
    if len(parts) == 2:
        return Step(text, vector.dual, tuple(parts))
    handler, groups = meaning(parts[0].name)
    if "quad_perm" in parts[0].modifiers:
        return Step(text, vector.with_dpp, (parts[0], handler, *groups))
    return Step(text, handler, (parts[0], *groups))


def fetch(wave: Wave) -> tuple[Step, int]:
    code, offset = wave.code, wave.pc - IMAGE
    window = bytes(code.image[offset : offset + LONGEST]) if offset >= 0 else b""
    text, size = disassemble(window, code.gpu, code.wave_size)
    if not size:
        raise Fault(f"jump to {wave.pc:#x}")
    return decode(text, code.generation), size


def run(*waves: Wave) -> None:
    """Runs waves of one object, each until it ends, or returns to address 0, or leaves a shader for its epilogue."""
    steps: dict[int, tuple[Step, int]] = {}
    for wave in waves:
        ends = (0,) if wave.code.descriptor else (0, wave.code.epilogue)
        for _ in range(STEP_LIMIT):
            if wave.pc in ends:
                break
            if wave.pc not in steps:
                steps[wave.pc] = fetch(wave)
            step, size = steps[wave.pc]
            wave.pc += size
            try:
                step.handler(wave, *step.arguments)
            except Fault as fault:
                raise Fault(f"{fault}: {step.text}") from None
        else:
            raise Fault("no end")
