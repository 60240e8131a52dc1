"""The registers and memory of one wavefront."""

from collections import defaultdict

from addresses import APERTURE, IMAGE
from alu import M32, M64, Function, convert, field, signed, signed_field
from code_object import CodeObject
from errors import Fault
from instructions import EXEC, NULL, VCC, Operand

JUNK = 0xA5C3E1F7


class Wave:
    """Registers and scratch begin as junk. `lanes` lists the lanes that exec enables."""

    def __init__(self, code: CodeObject, mask: int, scratch: int, regions: dict[int, bytearray]) -> None:
        self.code, self.pc, self.size = code, code.entry, code.wave_size
        self.scc, self.indexing = False, 0
        self.s = [JUNK] * 132
        self.s[NULL] = 0
        self.v: dict[int, list[int]] = defaultdict(lambda: [JUNK] * self.size)
        self.private: dict[int, bytearray] = defaultdict(lambda: bytearray(b"\xd7" * scratch))
        self.regions = {IMAGE: bytearray(code.image)} | regions
        self.exec = Operand("s", EXEC, self.size // 32)
        self.vcc = Operand("s", VCC, self.size // 32)
        self.lanes: list[int] = []
        self.set(self.exec, mask)

    def get(self, operand: Operand) -> int:
        if operand.kind != "s":
            return operand.value
        if operand.count == 1:
            return self.s[operand.value]
        return sum(self.s[operand.value + n] << 32 * n for n in range(operand.count))

    def set(self, operand: Operand, value: int) -> None:
        if operand.value != NULL:
            for n in range(operand.count):
                self.s[operand.value + n] = value >> 32 * n & M32
        if operand.value in (EXEC, EXEC + 1):
            mask = self.get(self.exec)
            self.lanes = [lane for lane in range(self.size) if mask >> lane & 1]

    def read(self, operand: Operand) -> list[int]:
        """The operand's value in each active lane."""
        if operand.kind == "v":
            register = self.v[operand.value]
            values = [register[lane] for lane in self.lanes]
            for n in range(1, operand.count):
                register = self.v[operand.value + n]
                values = [value | register[lane] << 32 * n for value, lane in zip(values, self.lanes)]
        else:
            values = [self.get(operand)] * len(self.lanes)
        if operand.bits < 32:
            return [
                (signed_field if operand.extend else field)(value, operand.shift, operand.bits)
                for value in values
            ]
        return values

    def write(self, operand: Operand, values: list[int], keep: bool = True) -> None:
        """Where the operand is a part of a register, the rest is kept or cleared."""
        mask = (1 << operand.bits) - 1 << operand.shift
        kept = M32 & ~mask if keep else 0
        for n in range(operand.count):
            register = self.v[operand.value + n]
            for lane, value in zip(self.lanes, values):
                register[lane] = register[lane] & kept | value >> 32 * n << operand.shift & mask

    def bits(self, operand: Operand) -> list[int]:
        mask = self.get(operand)
        return [mask >> lane & 1 for lane in self.lanes]

    def mask(self, flags: list[int]) -> int:
        return sum(1 << lane for lane, flag in zip(self.lanes, flags) if flag)

    def apply(self, kinds: str, function: Function, sources: list[Operand]) -> list[int]:
        return list(
            map(
                function,
                *(convert(self.read(source), kind) for source, kind in zip(sources, kinds, strict=True)),
            )
        )

    def locate(self, address: int, size: int, lane: int) -> tuple[bytearray, int]:
        region, offset = address & M64 & ~M32, address & M32
        memory = self.private[lane] if region == APERTURE else self.regions.get(region)
        if memory is None or offset + size > len(memory):
            raise Fault(
                f"scratch offset {signed(offset)} of {len(self.private[0])}"
                if abs(address - APERTURE) < 1 << 33
                else f"address {address:#x}"
            )
        return memory, offset
