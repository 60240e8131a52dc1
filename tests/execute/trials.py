"""Runs a finished object against expected results, however it was compiled.

A program is `k(global int *out, global const int *in, int i, int j)`: an HSA kernel, or a PAL shader that
takes the same in SGPRs. Both buffers hold WORDS ints, those of `in` random. i and j are 0 or 1.
Read the object with CodeObject, and call first_error with the results of programs.expected.
"""

import random
import struct
from typing import NamedTuple

import emulator
import launch
from addresses import IN, OUT
from code_object import CodeObject
from errors import Fault
from wavefront import Wave

WORDS = 4096
LANES = 5  # of a kernel
SHADER_LANES = [0, 2, 7]  # in a pixel shader, the other lanes of these two quads are helpers


class Input(NamedTuple):
    data: bytes
    i: int
    j: int


INPUTS = [Input(random.Random(n).randbytes(4 * WORDS), n, 1 - n) for n in range(2)]


def start(code: CodeObject, given: Input) -> Wave:
    out, arguments = bytearray(4 * WORDS), struct.pack("<QQii", OUT, IN, given.i, given.j)
    if code.descriptor:
        return launch.kernel(code, (1 << LANES) - 1, out, given.data, arguments)
    mask = sum(1 << lane for lane in SHADER_LANES)
    return launch.shader(code, mask, out, given.data, list(struct.unpack("<6I", arguments)))


def first_error(code: CodeObject, expected: list[bytes]) -> str:
    """What is wrong, or nothing. `expected` has the final `out` for each of INPUTS. May raise Unsupported."""
    waves = [start(code, given) for given in INPUTS]
    try:
        emulator.run(*waves)
    except Fault as fault:
        return str(fault)
    for wave, given, right in zip(waves, INPUTS, expected, strict=True):
        if wave.regions[OUT] != right:
            pairs = enumerate(zip(memoryview(wave.regions[OUT]).cast("i"), memoryview(right).cast("i")))
            return next(
                f"out[{n}] is {a}, not {b}, for i={given.i} j={given.j}" for n, (a, b) in pairs if a != b
            )
    return ""
