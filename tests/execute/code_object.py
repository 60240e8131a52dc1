"""Reads a finished code object, relocatable or linked, and finds one entry point in it."""

import struct
from typing import NamedTuple

from addresses import IMAGE
from alu import M32
from errors import Unsupported

ET_REL, SHT_SYMTAB, SHT_RELA, SHT_NOTE, SHT_NOBITS, SHT_REL, SHF_ALLOC = 1, 2, 4, 7, 8, 9, 2
ABS32_LO, ABS32_HI, REL64, REL32_LO, REL32_HI, RELATIVE64 = 1, 2, 5, 10, 11, 13


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int


class Symbol(NamedTuple):
    name: str
    address: int | None  # in the image
    size: int


class Descriptor(NamedTuple):
    """What an HSA kernel asks of its launch."""

    scratch: int
    rsrc2: int
    properties: int


def metadata_number(file: bytes, key: str) -> int | None:
    """The unsigned number that follows a key in the MessagePack of the metadata."""
    _, found, rest = file.partition(key.encode())
    if not found:
        return None
    return rest[0] if rest[0] < 0x80 else int.from_bytes(rest[1 : 1 + (1 << rest[0] - 0xCC)], "big")


class CodeObject:
    """`image` is what lies at IMAGE. `descriptor` is None unless the entry point is an HSA kernel."""

    def __init__(self, file: bytes, gpu: str, entry: str = "k") -> None:
        self.file, self.gpu, self.generation = file, gpu, int(gpu[3:-2])
        kind, table, count = struct.unpack_from("<16xH22xQ12xH", file)
        self.sections = [
            Section(*struct.unpack_from("<IIQQQQII", file, table + 64 * n)) for n in range(count)
        ]
        if kind == ET_REL:  # laid out as it lies in its file
            self.sections = [section._replace(address=section.offset) for section in self.sections]
        self.image = self.load()
        symbols = self.symbols(kind == ET_REL)
        self.relocate(symbols)

        defined = {name: (address, size) for name, address, size in symbols if address is not None}
        if entry not in defined:
            raise Unsupported(f"the object defines no {entry}")
        self.entry = IMAGE + defined[entry][0]
        self.name = entry
        # A shader that returns values runs on into an epilogue, which the driver would append.
        end = sum(defined[entry])
        self.text = bytes(self.image[defined[entry][0] : end])
        self.epilogue = (
            None if any(start == end and size for start, size in defined.values()) else IMAGE + end
        )
        self.descriptor: Descriptor | None = None
        if f"{entry}.kd" in defined:
            self.descriptor = Descriptor(
                *struct.unpack_from("<4xI44xIH", self.image, defined[f"{entry}.kd"][0])
            )
            self.scratch = self.descriptor.scratch
            self.wave_size = 32 if self.descriptor.properties >> 10 & 1 else 64
        else:
            self.scratch = metadata_number(file, ".scratch_memory_size") or 0
            self.wave_size = metadata_number(file, ".wavefront_size") or (32 if self.generation >= 10 else 64)

    def vgpr_spills(self) -> int:
        """Of an HSA kernel. Its keys are sorted, so the count follows its symbol."""
        note = next(self.contents(section) for section in self.sections if section.type == SHT_NOTE)
        return metadata_number(note[note.index(f"{self.name}.kd".encode()) :], ".vgpr_spill_count") or 0

    def contents(self, section: Section) -> bytes:
        return self.file[section.offset : section.offset + section.size]

    def load(self) -> bytearray:
        loaded = [section for section in self.sections if section.flags & SHF_ALLOC]
        image = bytearray(max(section.address + section.size for section in loaded))
        for section in loaded:
            if section.type != SHT_NOBITS:
                image[section.address : section.address + section.size] = self.contents(section)
        return image

    def symbols(self, relative: bool) -> list[Symbol]:
        table = next(section for section in self.sections if section.type == SHT_SYMTAB)
        names = self.contents(self.sections[table.link])
        symbols = []
        for name, index, value, size in struct.iter_unpack("<I2xHQQ", self.contents(table)):
            address = (
                value + relative * self.sections[index].address if 0 < index < len(self.sections) else None
            )
            symbols.append(Symbol(names[name : names.index(0, name)].decode(), address, size))
        return symbols

    def relocate(self, symbols: list[Symbol]) -> None:
        for section in self.sections:
            if section.type not in (SHT_REL, SHT_RELA):
                continue
            target = self.sections[section.info]
            if not (section.flags | target.flags) & SHF_ALLOC:  # debug information
                continue
            layout = "<QIIq" if section.type == SHT_RELA else "<QII"
            for offset, how, symbol, *given in struct.iter_unpack(layout, self.contents(section)):
                if how == REL64:  # from a descriptor to its kernel, which we find by name
                    continue
                if how == RELATIVE64:  # a pointer in the data of a linked object
                    struct.pack_into("<Q", self.image, offset, IMAGE + given[0])
                    continue
                if (
                    how not in (ABS32_LO, ABS32_HI, REL32_LO, REL32_HI)
                    or (address := symbols[symbol].address) is None
                ):
                    raise Unsupported(f"relocation {how}, or an undefined symbol")
                place = target.address + offset
                (addend,) = given or struct.unpack_from("<i", self.image, place)
                value = address + addend + (IMAGE if how in (ABS32_LO, ABS32_HI) else -place)
                struct.pack_into("<I", self.image, place, value >> 32 * (how in (ABS32_HI, REL32_HI)) & M32)
