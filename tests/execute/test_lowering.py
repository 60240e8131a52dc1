"""Lowers the SGPR spills of chain and whole-wave functions with $FRAMEFOLD, has llc finish them, and runs them."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import emulator
import launch
from code_object import CodeObject
from compiler import Compilation

CASES = Path(__file__).resolve().parent.parent / "e2e/lowering"
STOPS = {19: "si-lower-sgpr-spills", 22: "stack-slot-coloring"}
GFX_CALLEE_SAVED = [*range(4, 30), 33, *range(64, 106)]


class Lowering(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def framefold(self, *arguments: str | Path) -> None:
        done = subprocess.run(
            [os.environ["FRAMEFOLD"], *arguments], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("not lowered", done.stdout + done.stderr)

    def build(self, case: str, version: int, gpu: str, wave_size: int) -> bytes:
        llc = [f"llc-{version}", f"-mcpu={gpu}", f"-mattr=+wavefrontsize{wave_size}", "-verify-machineinstrs"]
        before, after, assembly = (self.folder / "f.mir", self.folder / "out/f.mir", self.folder / "f.s")
        Compilation.run([*llc, f"-stop-before={STOPS[version]}", str(CASES / case)], before)
        self.assertRegex(before.read_text(), r"SI_SPILL_S\d+_SAVE")
        self.framefold("run", before, "-o", after.parent, "--no-cache", "-v")
        self.framefold("check", before, after)
        self.assertNotRegex(after.read_text(), r"SI_SPILL_S\d+_SAVE")
        Compilation.run([*llc, "-start-after=si-lower-sgpr-spills", str(after)], assembly)
        # llc crashes if it writes a PAL object that has no shader, so the assembler writes it.
        assembler = [f"llvm-mc-{version}", "-triple=amdgcn-amd-amdpal", *llc[1:3], "-filetype=obj"]
        return Compilation.run([*assembler, str(assembly)], self.folder / "f.o").file

    def test_chain_functions(self) -> None:
        for version, gpu in (19, "gfx1100"), (22, "gfx1100"), (22, "gfx1200"):
            file = self.build("chain.ll", version, gpu, 32)
            for name in "chain", "preserve":
                with self.subTest(version=version, gpu=gpu, name=name):
                    wave = launch.function(CodeObject(file, gpu, name), 0b101, 4096)
                    wave.s[0:4] = [0, 0, 7, 9]  # a jump to address 0 ends the run
                    wave.v[8][:3] = [70, 71, 72]
                    emulator.run(wave)
                    self.assertEqual(wave.s[0:2], [7, 9])
                    self.assertEqual(wave.v[8][:3], [77, 71, 79])

    def check_whole_wave_function(self, code: CodeObject) -> None:
        wave = launch.function(code, 0b101, 4096)
        for number in GFX_CALLEE_SAVED:
            wave.s[number] = 1000 + number
        for number in range(256):
            wave.v[number] = [100 * number + lane for lane in range(wave.size)]
        emulator.run(wave)
        self.assertEqual(wave.get(wave.exec), 0b101)
        self.assertEqual(wave.v[0][:3], [1005, 1, 1007])
        self.assertEqual([number for number in GFX_CALLEE_SAVED if wave.s[number] != 1000 + number], [])
        self.assertEqual([number for number in range(256) if wave.v[number][1] != 100 * number + 1], [])
        self.assertEqual(
            [number for number in range(40, 256) if number & 8 and wave.v[number][0] != 100 * number], []
        )

    def test_whole_wave_functions(self) -> None:
        for gpu, wave_size in ("gfx1100", 32), ("gfx1200", 64):
            file = self.build("whole-wave.ll", 22, gpu, wave_size)
            for name in "spills", "calls", "spills_and_calls", "tail_calls":
                with self.subTest(gpu=gpu, name=name):
                    code = CodeObject(file, gpu, name)
                    code.wave_size = wave_size
                    self.check_whole_wave_function(code)


if __name__ == "__main__":
    unittest.main()
