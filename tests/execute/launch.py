"""The state in which a kernel, a shader and a function begin."""

import struct

from addresses import APERTURE, ARGUMENTS, IMAGE, IN, OUT, SCRATCH, WAVE_OFFSET
from alu import M32
from code_object import CodeObject
from errors import Unsupported
from wavefront import Wave

TTMP = 108
DYNAMIC_STACK = 16384


def words(value: int, count: int) -> list[int]:
    return [value >> 32 * n & M32 for n in range(count)]


def kernel(code: CodeObject, mask: int, out: bytearray, data: bytes, arguments: bytes) -> Wave:
    """The first wave of an HSA kernel. Its arguments may point to `out` at OUT and to `data` at IN."""
    if not code.descriptor:
        raise Unsupported("the entry point is no kernel")
    scratch, rsrc2, properties = code.descriptor
    scratch += DYNAMIC_STACK * (properties >> 11 & 1)
    hidden = struct.pack("<192xI60x", APERTURE >> 32)  # gfx8 finds the private aperture there
    segment = bytearray(arguments + bytes(-len(arguments) % 8) + hidden)
    wave = Wave(code, mask, scratch, {OUT: out, IN: bytearray(data), ARGUMENTS: segment})

    offered = [(SCRATCH, 4), (0, 2), (0, 2), (ARGUMENTS, 2), (0, 2), (SCRATCH, 2), (scratch, 1)]
    user = [word for bit, entry in enumerate(offered) if properties >> bit & 1 for word in words(*entry)]
    wave.s[: len(user)] = user
    system = [0] * (rsrc2 >> 7 & 15).bit_count() + [WAVE_OFFSET] * (rsrc2 & 1)
    first = rsrc2 >> 1 & 31
    wave.s[first : first + len(system)] = system
    wave.s[TTMP + 7] = wave.s[TTMP + 9] = 0  # gfx12 has the group's number there
    wave.v[0] = list(range(wave.size))
    return wave


def shader(code: CodeObject, mask: int, out: bytearray, data: bytes, arguments: list[int]) -> Wave:
    """A PAL shader with `arguments` from s1 on, since s0 locates the scratch descriptor. v0 is the lane's number."""
    wave = Wave(code, mask, code.scratch, {OUT: out, IN: bytearray(data)})
    image = wave.regions[IMAGE]
    image += bytes(-len(image) % 16)
    user = [len(image), *arguments, WAVE_OFFSET]
    image += SCRATCH.to_bytes(16, "little") * 2  # a compute shader takes the second
    wave.s[: len(user)] = user
    wave.v[0] = list(range(wave.size))
    return wave


def function(code: CodeObject, mask: int, stack: int) -> Wave:
    """A callable function with an empty stack of that size. The caller sets its arguments."""
    wave = Wave(code, mask, stack, {})
    wave.s[0:4] = words(SCRATCH + WAVE_OFFSET, 4)
    wave.s[30:33] = [0, 0, 0]  # the return address and the stack pointer
    return wave
