"""Programs that framefold-cc compiled kernel by kernel give the host's results.

SEEDS='FIRST END' chooses other programs.
"""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import emulator
import launch
import launcher
from addresses import IMAGE, OUT
from code_object import CodeObject
from generate_hip import Generator

# Their lengths share no factor, so that every combination occurs.
COMPILERS = ["clang++-22", "clang++-19"]
LEVELS = ["-O2", "-O3", "-O0"]
GPUS = ["gfx900", "gfx1100", "gfx90a", "gfx1030", "gfx942"]


def host_results(source: Path) -> list[int]:
    program = source.with_name("host")
    subprocess.run(["g++", "-std=c++17", "-w", "-x", "c++", source, "-o", program], check=True)
    return list(memoryview(subprocess.check_output([program])).cast("I"))


def device_results(file: bytes, gpu: str, launches: list[tuple[str, int]]) -> list[int]:
    """One lane runs each kernel, on the variables as the last one left them."""
    results = []
    image = None
    for name, argument in launches:
        code, out = CodeObject(file, gpu, name), bytearray(4)
        code.image = image or code.image
        wave = launch.kernel(code, 1, out, b"", struct.pack("<QI", OUT, argument))
        emulator.run(wave)
        image = wave.regions[IMAGE]
        results.append(int.from_bytes(out, "little"))
    return results


class Units(unittest.TestCase):
    def test_generated_programs(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source = folder / "program.hip"
        for seed in range(*map(int, os.environ.get("SEEDS", "0 6").split())):
            clang, level, gpu = (choices[seed % len(choices)] for choices in (COMPILERS, LEVELS, GPUS))
            with self.subTest(seed=seed, clang=clang, level=level, gpu=gpu):
                program = Generator(seed, level != "-O0").program()
                source.write_text(program.source)
                file = launcher.build(clang, [level, f"--offload-arch={gpu}"], source, folder)
                self.assertEqual(device_results(file, gpu, program.launches), host_results(source))


if __name__ == "__main__":
    unittest.main()
