"""What the instructions of the vector unit mean."""

import operator
import re
from dataclasses import replace

from alu import COMPARE, M32, TYPES, UNIFORM, arithmetic, field, truth_table
from errors import Unsupported
from instructions import M0, Instruction, Operand
from semantics import Handler, Semantics
from wavefront import Wave

semantics = Semantics()
PERMUTED = Operand("v", 512)  # no real register: holds what DPP fetches from other lanes


def with_dpp(wave: Wave, instruction: Instruction, handler: Handler, *groups: str) -> None:
    """Runs an instruction whose first source comes from another lane of the quad."""
    modifiers, operands = instruction.modifiers, list(instruction.operands)
    if (modifiers["row_mask"], modifiers["bank_mask"], modifiers.get("bound_ctrl")) != ("0xf", "0xf", "1"):
        raise Unsupported("DPP that leaves lanes unwritten")
    first = next(
        n for n, operand in enumerate(operands) if operand.kind == "v" and (n or "_cmp" in instruction.name)
    )
    order, register = [int(n) for n in modifiers["quad_perm"][1:-1].split(",")], wave.v[operands[first].value]
    others = [lane & ~3 | order[lane & 3] for lane in wave.lanes]
    wave.write(PERMUTED, [register[other] if other in wave.lanes else 0 for other in others])
    operands[first] = replace(operands[first], value=PERMUTED.value)
    handler(wave, replace(instruction, operands=operands), *groups)


def dual(wave: Wave, *halves: Instruction) -> None:
    """Both halves read before either writes."""
    for half, values in [(half, results(wave, half)) for half in halves]:
        wave.write(half.operands[0], values)


@semantics.of("v_mov(?:rel([sd]))?_b32")
def move(wave: Wave, instruction: Instruction, indexed: str) -> None:
    operands = instruction.operands
    if indexed or wave.indexing:
        moved = (indexed == "d", indexed == "s") if indexed else (wave.indexing >> 3, wave.indexing & 1)
        operands = [replace(x, value=x.value + wave.s[M0] * on) for x, on in zip(operands, moved)]
        if any(x.kind == "v" and x.value > 255 for x in operands):
            raise Unsupported("a register index out of range")
    wave.write(operands[0], wave.read(operands[1]), keeps_rest(instruction))


@semantics.of("v_read(first)?lane_b32")
def read_lane(wave: Wave, instruction: Instruction, first: str) -> None:
    operands = instruction.operands
    lane = min(wave.lanes, default=0) if first else wave.get(operands[2]) % wave.size
    wave.set(operands[0], wave.v[operands[1].value][lane])


@semantics.of("v_writelane_b32")
def write_lane(wave: Wave, instruction: Instruction) -> None:
    register, value, lane = instruction.operands
    wave.v[register.value][wave.get(lane) % wave.size] = wave.get(value) & M32


@semantics.of("v_swap_b(?:16|32)")
def swap(wave: Wave, instruction: Instruction) -> None:
    operands = instruction.operands
    for operand, values in zip(operands, [wave.read(operands[1]), wave.read(operands[0])]):
        wave.write(operand, values)


@semantics.of(rf"v_cmp(x?)_({'|'.join(COMPARE)})_([ui]\d+)")
def compare(wave: Wave, instruction: Instruction, to_exec: str, relation: str, type_: str) -> None:
    mask = wave.mask(wave.apply(TYPES[type_] * 2, COMPARE[relation], instruction.operands[-2:]))
    for destination in instruction.operands[:-2] + [wave.exec] * len(to_exec):
        wave.set(destination, mask)


@semantics.of("v_(add|sub|subrev)_co(_ci)?_u32")
def add_with_carry(wave: Wave, instruction: Instruction, verb: str, carry_in: str) -> None:
    operands = instruction.operands
    values = wave.apply("ww", UNIFORM[verb], operands[2:4])
    if carry_in:
        values = list(map(operator.add if verb == "add" else operator.sub, values, wave.bits(operands[4])))
    wave.write(operands[0], clamped(instruction, values), keeps_rest(instruction))
    wave.set(operands[1], wave.mask([value >> 32 for value in values]))


@semantics.of("v_mad_(u64_u32|i64_i32)")
def wide_multiply_add(wave: Wave, instruction: Instruction, types: str) -> None:
    values = wave.apply("wwd" if types[0] == "u" else "WWD", UNIFORM["mad"], instruction.operands[2:])
    wave.write(instruction.operands[0], values)
    wave.set(instruction.operands[1], wave.mask([value >> 64 for value in values]))


@semantics.of(r"v_(?!pk_)\w+(?<!32)_[uib]16")
def compute_half(wave: Wave, instruction: Instruction) -> None:
    destination, keep = instruction.operands[0], keeps_rest(instruction)
    if destination.bits == 32:
        destination, keep = replace(destination, bits=16), keep and wave.code.generation > 9
    wave.write(destination, results(wave, instruction), keep)


@semantics.of(r"v_\w+")
def compute(wave: Wave, instruction: Instruction) -> None:
    wave.write(instruction.operands[0], results(wave, instruction), keeps_rest(instruction))


def keeps_rest(instruction: Instruction) -> bool:
    """Whether a write to a part of a register keeps the other bits."""
    unused = instruction.modifiers.get("dst_unused")
    if unused == "UNUSED_SEXT":
        raise Unsupported(unused)
    return unused != "UNUSED_PAD"


def clamped(instruction: Instruction, values: list[int]) -> list[int]:
    if "clamp" not in instruction.modifiers:
        return values
    return [min(max(value, 0), (1 << int(instruction.name[-2:])) - 1) for value in values]


def packed_results(wave: Wave, name: str, sources: list[Operand], modifiers: dict[str, str]) -> list[int]:
    low = [int(n) for n in re.findall(r"\d", modifiers.get("op_sel", "000"))]
    high = [int(n) for n in re.findall(r"\d", modifiers.get("op_sel_hi", "111"))]
    if name == "mov_b32":
        return wave.apply("dd", lambda a, b: field(a, 32 * low[0], 32) | b >> 32 * low[1] << 32, sources)
    kinds, function = arithmetic(name, len(sources))
    halves = [
        wave.apply(kinds, function, [replace(x, shift=16 * n, bits=16) for x, n in zip(sources, select)])
        for select in (low, high)
    ]
    return [a & 0xFFFF | b << 16 for a, b in zip(*halves)]


def results(wave: Wave, instruction: Instruction) -> list[int]:
    name, sources, modifiers = instruction.name[2:], instruction.operands[1:], instruction.modifiers
    if wave.indexing:
        raise Unsupported(f"indexed {instruction.name}")
    if name.startswith("cndmask"):
        flags = wave.bits(sources[2] if len(sources) == 3 else wave.vcc)
        return [b if flag else a for a, b, flag in zip(wave.read(sources[0]), wave.read(sources[1]), flags)]
    if name.startswith("bitop3"):
        return wave.apply("www", lambda *a: truth_table(int(modifiers.get("bitop3", "0"), 0), *a), sources)
    if name.startswith("pk_"):
        return packed_results(wave, name[3:], sources, modifiers)
    return clamped(instruction, wave.apply(*arithmetic(name, len(sources)), sources))
