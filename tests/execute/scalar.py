"""What the instructions of the scalar unit mean, control flow included."""

from dataclasses import replace

from alu import COMPARE, LOGIC, M32, TYPES, WIDTHS, arithmetic, convert, field, signed, signed_field
from instructions import M0, Instruction
from semantics import Semantics
from wavefront import Wave

semantics = Semantics()


def values(wave: Wave, instruction: Instruction, type_: str) -> list[int]:
    """Of all operands, the destination included."""
    return convert([wave.get(operand) for operand in instruction.operands], TYPES[type_])


@semantics.of("s_nop")
def nothing(wave: Wave, instruction: Instruction) -> None:
    """Waits and hints: here every instruction completes before the next starts."""


@semantics.of("s_endpgm")
def end(wave: Wave, instruction: Instruction) -> None:
    wave.pc = 0


@semantics.of("s_branch|s_cbranch_(scc[01]|vccn?z|execn?z)")
def branch(wave: Wave, instruction: Instruction, condition: str) -> None:
    vcc = wave.get(wave.vcc)
    taken = {
        "": True,
        "scc0": not wave.scc,
        "scc1": wave.scc,
        "vccz": not vcc,
        "vccnz": vcc,
        "execz": not wave.lanes,
        "execnz": wave.lanes,
    }
    if taken[condition]:
        wave.pc += 4 * signed(instruction.operands[0].value, 16)


@semantics.of("s_(get|set|swap)pc_b64")
def jump(wave: Wave, instruction: Instruction, verb: str) -> None:
    target = wave.pc if verb == "get" else wave.get(instruction.operands[-1])
    if verb != "set":
        wave.set(instruction.operands[0], wave.pc)
    wave.pc = target


@semantics.of(rf"s_({'|'.join(LOGIC)})_saveexec_b\d+")
def save_exec(wave: Wave, instruction: Instruction, logic: str) -> None:
    old = wave.get(wave.exec)
    wave.set(wave.exec, LOGIC[logic](wave.get(instruction.operands[1]), old))
    wave.set(instruction.operands[0], old)
    wave.scc = bool(wave.lanes)


@semantics.of("s_wqm_(b32|b64)")
def whole_quads(wave: Wave, instruction: Instruction, type_: str) -> None:
    mask = values(wave, instruction, type_)[1]
    wave.set(instruction.operands[0], sum(15 << n for n in range(0, 64, 4) if mask >> n & 15))
    wave.scc = mask != 0


@semantics.of("s_set_gpr_idx_on")
def start_indexing(wave: Wave, instruction: Instruction) -> None:
    wave.s[M0], wave.indexing = wave.get(instruction.operands[0]) & 255, instruction.operands[1].value


@semantics.of("s_set_gpr_idx_off")
def stop_indexing(wave: Wave, instruction: Instruction) -> None:
    wave.indexing = 0


@semantics.of(r"s_movrel([sd])_b\d+")
def move_indexed(wave: Wave, instruction: Instruction, which: str) -> None:
    to, source = (
        replace(x, value=x.value + wave.s[M0] * (which == role))
        for x, role in zip(instruction.operands, "ds")
    )
    wave.set(to, wave.get(source))


@semantics.of(r"s_cmp(k?)_(\w\w)_([ui]\d+)")
def compare(wave: Wave, instruction: Instruction, short: str, relation: str, type_: str) -> None:
    a, b = values(wave, instruction, type_)
    wave.scc = bool(COMPARE[relation](a, convert([b], TYPES[type_[0] + "16"])[0] if short else b))


@semantics.of(r"s_bit(cmp|set)([01])_(b\d+)")
def one_bit(wave: Wave, instruction: Instruction, verb: str, bit: str, type_: str) -> None:
    value, place = values(wave, instruction, type_)
    place %= int(type_[1:])
    if verb == "cmp":
        wave.scc = value >> place & 1 == int(bit)
    else:
        wave.set(instruction.operands[0], value & ~(1 << place) | int(bit) << place)


@semantics.of("s_(add|sub)([cbk]?)_([ui]32)")
def add(wave: Wave, instruction: Instruction, verb: str, form: str, type_: str) -> None:
    a, b = values(wave, instruction, type_)[-2:]
    b = signed(b, 16) if form == "k" else b + (wave.scc if form else 0)
    result = a + b if verb == "add" else a - b
    wave.scc = result != convert([result], TYPES[type_])[0]
    wave.set(instruction.operands[0], result)


@semantics.of("s_mulk_i32")
def multiply_by_short(wave: Wave, instruction: Instruction) -> None:
    a, b = values(wave, instruction, "i32")
    wave.set(instruction.operands[0], a * signed(b, 16))


@semantics.of(r"s_lshl(\d)_add_u32")
def shift_and_add(wave: Wave, instruction: Instruction, shift: str) -> None:
    _, a, b = values(wave, instruction, "u32")
    result = (a << int(shift)) + b
    wave.scc = result > M32
    wave.set(instruction.operands[0], result)


@semantics.of(r"s_cselect_b\d+")
def select(wave: Wave, instruction: Instruction) -> None:
    wave.set(instruction.operands[0], wave.get(instruction.operands[1 if wave.scc else 2]))


@semantics.of(r"s_bfe_([ui]\d+)")
def extract(wave: Wave, instruction: Instruction, type_: str) -> None:
    _, a, b = values(wave, instruction, type_)
    result = (signed_field if type_[0] == "i" else field)(a, b % int(type_[1:]), b >> 16 & 127)
    wave.scc = result != 0
    wave.set(instruction.operands[0], result)


@semantics.of(r"s_((\w+)_\w+)")
def compute(wave: Wave, instruction: Instruction, name: str, stem: str) -> None:
    destination, *sources = instruction.operands
    kinds, function = arithmetic(name, len(sources))
    inputs = [convert([wave.get(source)], kind)[0] for source, kind in zip(sources, kinds, strict=True)]
    result = function(*inputs)
    if stem in ("min", "max"):
        wave.scc = (inputs[0] < inputs[1]) == (stem == "min")
    elif stem in LOGIC or stem in ("lshl", "lshr", "ashr", "abs"):
        wave.scc = field(result, 0, WIDTHS[kinds[0].lower()]) != 0
    wave.set(destination, result)
