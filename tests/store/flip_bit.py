"""Usage: flip_bit.py FILE SEED

Flips one bit of an LMDB file, mostly where LMDB keeps its own structure, and prints which."""

import random
import resource
import struct
import sys
from pathlib import Path


def choose_offset(data: bytes, chance: random.Random) -> int:
    size = resource.getpagesize()
    # Of a long value, only the first page has a header, which begins with the page's number.
    numbered = [at for at in range(0, len(data), size) if struct.unpack_from("Q", data, at)[0] == at // size]
    page = chance.choice(numbered)
    flags, lower = struct.unpack_from("HH", data, page + 10)
    places = [page + chance.randrange(16)] * 3 + [chance.randrange(len(data))]
    if page < 2 * size:
        places += [page + chance.randrange(16, 152)] * 6
    elif flags in (1, 2) and lower > 16:  # a branch or a leaf: a node's offset, its header, and what follows
        slot = page + chance.randrange(16, lower, 2)
        node = page + struct.unpack_from("H", data, slot)[0]
        places += [slot + chance.randrange(2), node + chance.randrange(8), node + chance.randrange(8, 64)]
    return min(chance.choice(places), len(data) - 1)


def main() -> None:
    file, chance = Path(sys.argv[1]), random.Random(int(sys.argv[2]))
    data = bytearray(file.read_bytes())
    offset, bit = choose_offset(bytes(data), chance), chance.randrange(8)
    data[offset] ^= 1 << bit
    file.write_bytes(data)
    print(f"bit {bit} of byte {offset}")


main()
