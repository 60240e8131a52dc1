"""Integer operations, as pure functions that the scalar and the vector unit share."""

import operator
import re
from collections.abc import Callable
from functools import cache

from errors import Unsupported

M32, M64 = (1 << 32) - 1, (1 << 64) - 1


def signed(value: int, bits: int = 32) -> int:
    value &= (1 << bits) - 1
    return value - (value >> bits - 1 << bits)


def field(value: int, offset: int, width: int) -> int:
    """Keeps the sign of a negative value, as the signed forms of bfe need."""
    return value >> offset & (1 << width) - 1


def signed_field(value: int, offset: int, width: int) -> int:
    return signed(value >> offset, width) if width else 0


def permute(a: int, b: int, selector: int) -> int:
    both = a << 32 | b
    choices = [*both.to_bytes(8, "little"), *(255 * (both >> n & 1) for n in (15, 31, 47, 63)), 0, 255]
    return sum(choices[min(selector >> n & 255, 13)] << n for n in (0, 8, 16, 24))


def truth_table(table: int, a: int, b: int, c: int) -> int:
    return sum(
        (a if n & 4 else ~a) & (b if n & 2 else ~b) & (c if n & 1 else ~c) for n in range(8) if table >> n & 1
    )


# How a source is read: unsigned in lower case, signed in upper; b 8 bits, h 16, t 24, w 32, d 64.
WIDTHS = {"b": 8, "h": 16, "t": 24, "w": 32, "d": 64}
TYPES = {
    "u16": "h",
    "i16": "H",
    "b16": "h",
    "u32": "w",
    "i32": "W",
    "b32": "w",
    "u64": "d",
    "i64": "D",
    "b64": "d",
}
Function = Callable[..., int]
COMPARE: dict[str, Function] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lg": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
LOGIC: dict[str, Function] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.inv,
    "andn2": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "andn1": lambda a, b: ~a & b,
}
# Operations whose sources all have the type that ends the name.
UNIFORM: dict[str, Function] = {
    **LOGIC,
    "mov": lambda a: a,
    "add": operator.add,
    "sub": operator.sub,
    "subrev": lambda a, b: b - a,
    "mul": operator.mul,
    "mul_lo": operator.mul,
    "mul_hi": lambda a, b: a * b >> 32,
    "mad": lambda a, b, c: a * b + c,
    "min": min,
    "max": max,
    "min3": min,
    "max3": max,
    "med3": lambda *a: sorted(a)[1],
    "minmax": lambda a, b, c: max(min(a, b), c),
    "maxmin": lambda a, b, c: min(max(a, b), c),
    "add3": lambda a, b, c: a + b + c,
    "or3": lambda a, b, c: a | b | c,
    "xor3": lambda a, b, c: a ^ b ^ c,
    "xad": lambda a, b, c: (a ^ b) + c,
    "and_or": lambda a, b, c: a & b | c,
    "bfi": lambda a, b, c: a & b | ~a & c,
    "lshl_or": lambda a, b, c: a << (b & 31) | c,
    "perm": permute,
    "lshl_add": lambda a, b, c: (a << (b & 31)) + c,
    "add_lshl": lambda a, b, c: a + b << (c & 31),
    "alignbit": lambda a, b, c: (a << 32 | b) >> (c & 31),
    "alignbyte": lambda a, b, c: (a << 32 | b) >> 8 * (c & 3),
    "bfm": lambda a, b: (1 << (a & 31)) - 1 << (b & 31),
    "abs": abs,
    "sad": lambda a, b, c: abs(a - b) + c,
}
SPECIAL: dict[str, tuple[str, Function]] = {
    "bfrev_b32": ("w", lambda a: int(f"{a:032b}"[::-1], 2)),
    "brev_b32": ("w", lambda a: int(f"{a:032b}"[::-1], 2)),
    "mul_u32_u24": ("tt", operator.mul),
    "mul_i32_i24": ("TT", operator.mul),
    "mul_hi_u32_u24": ("tt", UNIFORM["mul_hi"]),
    "mul_hi_i32_i24": ("TT", UNIFORM["mul_hi"]),
    "mad_u32_u24": ("ttw", UNIFORM["mad"]),
    "mad_i32_i24": ("TTw", UNIFORM["mad"]),
    "mad_u32_u16": ("hhw", UNIFORM["mad"]),
    "mad_i32_i16": ("HHw", UNIFORM["mad"]),
    "sext_i32_i8": ("B", int),
    "sext_i32_i16": ("H", int),
    "movk_i32": ("H", int),
    "cvt_u32_u16": ("h", int),
    "cvt_i32_i16": ("H", int),
    "bcnt_u32_b32": ("ww", lambda a, b: a.bit_count() + b),
    "pack_ll_b32_b16": ("hh", lambda a, b: a | b << 16),
    "pack_lh_b32_b16": ("hw", lambda a, b: a | b >> 16 << 16),
    "pack_hl_b32_b16": ("wh", lambda a, b: a >> 16 | b << 16),
    "pack_hh_b32_b16": ("ww", lambda a, b: a >> 16 | b >> 16 << 16),
    "bfe_u32": ("www", lambda a, b, c: field(a, b & 31, c & 31)),
    "bfe_i32": ("Www", lambda a, b, c: signed_field(a, b & 31, c & 31)),
}


@cache
def arithmetic(name: str, count: int) -> tuple[str, Function]:
    """The source types and the function of an operation, which is named without its unit."""
    if name in SPECIAL:
        return SPECIAL[name]
    stem, _, suffix = name.rpartition("_")
    if suffix in TYPES and stem in UNIFORM:
        return TYPES[suffix] * count, UNIFORM[stem]
    if suffix in TYPES and (match := re.fullmatch("(lshl|lshr|ashr)(rev)?", stem)):
        shift, mask = operator.lshift if match[1] == "lshl" else operator.rshift, int(suffix[1:]) - 1
        if match[2]:
            return "w" + TYPES[suffix], lambda a, b: shift(b, a & mask)
        return TYPES[suffix] + "w", lambda a, b: shift(a, b & mask)
    raise Unsupported(name)


def convert(values: list[int], kind: str) -> list[int]:
    bits = WIDTHS[kind.lower()]
    mask = (1 << bits) - 1
    return [value & mask for value in values] if kind.islower() else [signed(value, bits) for value in values]
