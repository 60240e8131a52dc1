"""What loads, stores and image samples mean."""

import struct
import zlib
from dataclasses import replace

from addresses import APERTURE, SCRATCH, WAVE_OFFSET
from alu import M32, field, signed_field
from errors import Fault, Unsupported
from instructions import Instruction, Operand
from semantics import Semantics
from wavefront import Wave

semantics = Semantics()
SIZES = (
    {
        "ubyte": 1,
        "sbyte": 1,
        "byte": 1,
        "u8": 1,
        "i8": 1,
        "b8": 1,
        "ushort": 2,
        "sshort": 2,
        "short": 2,
        "u16": 2,
        "i16": 2,
        "b16": 2,
        "dword": 4,
    }
    | {f"dwordx{n}": 4 * n for n in (2, 3, 4, 8, 16)}
    | {f"b{32 * n}": 4 * n for n in (1, 2, 3, 4, 8, 16)}
)


FORM = rf"(?:(d16_(?:hi_)?))?({'|'.join(SIZES)})(_d16(?:_hi)?)?"
SIGNED = ("sbyte", "sshort", "i8", "i16")


def addresses(wave: Wave, space: str, parts: list[Operand], offset: int) -> list[int]:
    """Flat addresses: scratch is at APERTURE, where each lane sees its own."""
    base = wave.read(parts[0])
    if space == "buffer":
        buffer, scalar = field(wave.get(parts[1]), 0, 48), wave.get(parts[2]) & M32
        if buffer in wave.regions:
            return [buffer + scalar + value + offset for value in base]
        if buffer != SCRATCH + WAVE_OFFSET or scalar % (
            4 * wave.size
        ):  # it counts the bytes of the whole wave
            raise Fault("a bad scratch descriptor or wave offset")
        return [APERTURE + scalar // wave.size + (value + offset & M32) for value in base]
    offset += sum(wave.get(part) for part in parts[1:])
    if space == "scratch":  # the registers are unsigned before gfx12
        return [APERTURE + (value + offset & (M32 if wave.code.generation >= 12 else -1)) for value in base]
    return [value + offset for value in base]


def immediate(instruction: Instruction) -> int:
    return int(instruction.modifiers.get("offset", "0"), 0)


def loaded(memory: bytearray, at: int, type_: str) -> int:
    size = SIZES[type_]
    value = int.from_bytes(memory[at : at + size], "little")
    return signed_field(value, 0, 8 * size) if type_ in SIGNED else value


@semantics.of(rf"s_load_({'|'.join(SIZES)})")
def scalar_load(wave: Wave, instruction: Instruction, type_: str) -> None:
    data, base, offset = instruction.operands
    address = wave.get(base) + wave.get(offset) + immediate(instruction) & -min(SIZES[type_], 4)
    wave.set(data, loaded(*wave.locate(address, SIZES[type_], 0), type_))


@semantics.of(f"(global|flat|scratch|buffer)_(load|store)_{FORM}")
def access(
    wave: Wave, instruction: Instruction, space: str, verb: str, prefix: str, type_: str, suffix: str
) -> None:
    operands, size = list(instruction.operands), SIZES[type_]
    data = operands.pop(1 if verb == "store" and space != "buffer" else 0)
    if half := prefix + suffix:
        data = replace(data, shift=16 * ("hi" in half), bits=16)
    targets = addresses(wave, space, operands, immediate(instruction))
    places = [wave.locate(address, size, lane) for address, lane in zip(targets, wave.lanes)]
    if verb == "store":
        for (memory, at), value in zip(places, wave.read(data)):
            memory[at : at + size] = field(value, 0, 8 * size).to_bytes(size, "little")
        return
    wave.write(data, [loaded(memory, at, type_) for memory, at in places])
    if instruction.modifiers.get("th") == "TH_LOAD_LU" and space in ("scratch", "buffer"):
        for memory, at in places:  # a last use may discard the data
            memory[at : at + size] = b"\xe9" * size


def texel(quad: list[tuple[int, int]], lane: int, channel: int) -> int:
    """Our image. As with real derivatives, a sample depends on the coordinates of the whole quad."""
    return zlib.crc32(struct.pack("<10I", *(n for point in quad for n in point), lane & 3, channel))


@semantics.of("image_sample")
def sample(wave: Wave, instruction: Instruction) -> None:
    data, *coordinates, _, _ = instruction.operands
    registers = [wave.v[operand.value + n] for operand in coordinates for n in range(operand.count)]
    if len(registers) != 2:
        raise Unsupported("a sample that is not 2D")
    points = list(zip(registers[0], registers[1]))
    channels = [n for n in range(4) if int(instruction.modifiers["dmask"], 0) >> n & 1]
    for n, channel in enumerate(channels):
        texels = [texel(points[lane & ~3 :][:4], lane, channel) for lane in wave.lanes]
        wave.write(Operand("v", data.value + n), texels)
