"""Usage: compress.py VERSION zlib|zstd [STATED_SIZE] <BUNDLE >COMPRESSED

Clang 22 writes neither version 1 nor zlib. Its bundler still reads them, which the tests use to check this.
"""
import hashlib
import struct
import subprocess
import sys
import zlib

version, is_zstd = int(sys.argv[1]), sys.argv[2] == "zstd"
plain = sys.stdin.buffer.read()
stated = int(sys.argv[3]) if len(sys.argv) > 3 else len(plain)
packed = subprocess.check_output(["zstd", "-c"], input=plain) if is_zstd else zlib.compress(plain)
if version == 1:
    sizes = struct.pack("<I", stated)
elif version == 2:
    sizes = struct.pack("<II", 24 + len(packed), stated)
else:
    sizes = struct.pack("<QQ", 32 + len(packed), stated)
header = b"CCOB" + struct.pack("<HH", version, is_zstd) + sizes + hashlib.md5(plain).digest()[:8]
sys.stdout.buffer.write(header + packed)
