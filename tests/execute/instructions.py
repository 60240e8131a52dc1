"""Parses the disassembler's text into instructions, with one name for each across generations."""

import re
import struct
from dataclasses import dataclass, replace
from functools import cache

from addresses import APERTURE
from errors import Unsupported

VCC, M0, NULL, EXEC = 106, 124, 130, 126
NAMED = {
    "vcc": (VCC, 2),
    "vcc_lo": (VCC, 1),
    "vcc_hi": (VCC + 1, 1),
    "m0": (M0, 1),
    "exec": (EXEC, 2),
    "exec_lo": (EXEC, 1),
    "exec_hi": (EXEC + 1, 1),
    "flat_scratch_lo": (128, 1),
    "flat_scratch_hi": (129, 1),
    "null": (NULL, 1),
}
FIELDS = {"DWORD": (0, 32), "WORD_0": (0, 16), "WORD_1": (16, 16)} | {
    f"BYTE_{n}": (8 * n, 8) for n in range(4)
}


@dataclass(frozen=True)
class Operand:
    kind: str  # "s", "v", "literal" or "off"
    value: int = 0  # the first register, or the literal
    count: int = 1
    shift: int = 0  # with bits and extend: a part of the register
    bits: int = 32
    extend: bool = False


@dataclass(frozen=True)
class Instruction:
    name: str
    operands: list[Operand]
    modifiers: dict[str, str]


@cache
def parse_operand(text: str) -> Operand:
    if text.startswith("sext("):
        return replace(parse_operand(text[5:-1]), extend=True)
    if text.startswith("lit("):
        return parse_operand(text[4:-1])
    if text in NAMED:
        return Operand("s", *NAMED[text])
    if text == "off":
        return Operand("off")
    if text == "src_private_base":
        return Operand("literal", APERTURE)
    if match := re.fullmatch(r"(s|v|a|ttmp)(?:(\d+)|\[(\d+):(\d+)\])(\.[lh])?", text):
        file, single, first, last, half = match.groups()
        index = int(single or first) + {"a": 256, "ttmp": 108}.get(file, 0)
        return Operand(
            "v" if file in "va" else "s",
            index,
            1 if single else int(last) - int(first) + 1,
            16 if half == ".h" else 0,
            16 if half else 32,
        )
    if re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", text):
        return Operand("literal", int(text, 0))
    if re.fullmatch(r"-?\d\.\d+", text):
        return Operand("literal", int.from_bytes(struct.pack("<f", float(text)), "little"))
    if text.startswith("gpr_idx("):
        return Operand(
            "literal", sum(1 << n for n, word in enumerate(("SRC0", "SRC1", "SRC2", "DST")) if word in text)
        )
    raise Unsupported(f"operand {text}")


RENAMES = [
    (r"_(e32|e64|sdwa|dpp|e64_dpp)$", ""),
    (r"^v_dual_", "v_"),
    (r"_nc_|_legacy_", "_"),
    (r"_not1_", "n2_"),
    (r"_not0_", "n1_"),
    (r"^s_add_co_ci_", "s_addc_"),
    (r"^s_sub_co_ci_", "s_subb_"),
    (r"^(s_\w+|v_mad)_co_", r"\1_"),
    (r"^v_addc_co", "v_add_co_ci"),
    (r"^v_subb(rev|)_co", r"v_sub\1_co_ci"),
    (r"^v_accvgpr_\w+", "v_mov_b32"),
]
GFX8_CARRY = re.compile(r"^(v_(addc?|subb?(rev)?))_u32")
IGNORED = re.compile(
    r"s_(nop|wait|delay_alu|clause|sendmsg |inst_prefetch|set_inst_prefetch|setprio"
    r"|setreg_b32 hwreg\(HW_REG_FLAT_SCR)|v_nop|exp(ort)? "
)
MODIFIERS = {
    "offset",
    "offen",
    "dst_unused",
    "op_sel",
    "op_sel_hi",
    "bitop3",
    "glc",
    "slc",
    "dlc",
    "sc0",
    "sc1",
    "nt",
    "th",
    "scope",
    "quad_perm",
    "row_mask",
    "bank_mask",
    "bound_ctrl",
    "dmask",
    "dim",
}


@cache
def common_name(name: str, generation: int) -> str:
    if generation == 8:  # every 32-bit addition there has a carry
        name = GFX8_CARRY.sub(r"\1_co_u32", name)
    for pattern, new in RENAMES:
        name = re.sub(pattern, new, name)
    return name


def parse(text: str, generation: int) -> Instruction:
    if IGNORED.match(text):
        return Instruction("s_nop", [], {})
    name, _, rest = text.partition(" ")
    name = common_name(name, generation)
    if name.startswith("image_"):  # its coordinates may be a list of registers
        rest = re.sub(r"\[(v\d+(, v\d+)*)\]", r"\1", rest)
    words = rest.replace(", ", " ").split()
    count = rest.count(", ") + 1 if rest else 0
    operands = [parse_operand(word) for word in words[:count]]
    modifiers = {key: value for key, _, value in (word.partition(":") for word in words[count:])}
    sources = 2 if "_co_" in name else 1
    for key, n in ("dst_sel", 0), ("src0_sel", sources), ("src1_sel", sources + 1):
        if key in modifiers:
            shift, bits = FIELDS[modifiers.pop(key)]
            operands[n] = replace(operands[n], shift=shift, bits=bits)
    if "op_sel" in modifiers and not name.startswith("v_pk_"):
        *high, destination = modifiers.pop("op_sel")[1:-1].split(",")
        for n, bit in enumerate([destination, *high]):
            if bit == "1":
                operands[n] = replace(operands[n], shift=16, bits=16)
    known = MODIFIERS | {"clamp"} if re.fullmatch(r"v_(add|sub|subrev)(_co)?_u(16|32)", name) else MODIFIERS
    if unknown := modifiers.keys() - known:
        raise Unsupported(f"{name} with {min(unknown)}")
    return Instruction(name, operands, modifiers)
