"""What the emulator must notice although right code never does it, and the linked objects that it must read."""

import tempfile
import unittest
from pathlib import Path

import emulator
import launch
import programs
from code_object import CodeObject
from compiler import Compilation
from errors import Fault, Unsupported
from trials import first_error
from wavefront import Wave

CALLING = """\
__attribute__((noinline)) static int next(int x) { return 3 * x + 1; }
kernel void other(global int *out) { out[0] = next(out[1]); }
kernel void k(global int *out, global const int *in, int i, int j) { out[0] = next(in[i]); }
"""


class Emulator(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_assembly(self, *lines: str) -> Wave:
        """Runs them as a gfx1200 function with 8 bytes of stack."""
        source = self.folder / "k.s"
        source.write_text("\n".join(["k:", *lines, "s_endpgm", ".size k, . - k", ""]))
        assembler = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1200 -filetype=obj".split()
        compiled = Compilation.run([*assembler, str(source)], self.folder / "k.o")
        wave = launch.function(CodeObject(compiled.file, "gfx1200"), 1, 8)
        emulator.run(wave)
        return wave

    def test_last_use_destroys_the_bytes(self) -> None:
        wave = self.run_assembly(
            "v_mov_b32 v0, 41",
            "scratch_store_b32 off, v0, s32",
            "scratch_load_b32 v1, off, s32",
            "scratch_load_b32 v2, off, s32 th:TH_LOAD_LU",
            "scratch_load_b32 v3, off, s32",
        )
        self.assertEqual([wave.v[n][0] == 41 for n in (1, 2, 3)], [True, True, False])

    def test_access_beyond_scratch_is_a_fault(self) -> None:
        with self.assertRaisesRegex(Fault, "scratch offset 8 of 8"):
            self.run_assembly(
                "scratch_load_b32 v0, off, s32 offset:4", "scratch_load_b32 v0, off, s32 offset:8"
            )

    def test_unknown_instruction_is_not_guessed(self) -> None:
        with self.assertRaises(Unsupported):
            self.run_assembly("v_sqrt_f32 v0, v0")

    def test_linked_object(self) -> None:
        source, relocatable = self.folder / "k.cl", self.folder / "k.o"
        source.write_text(CALLING)
        relocatable.write_bytes(Compilation(source, "gfx900", self.folder).finish(None, False).file)
        linked = Compilation.run(["ld.lld-22", "-shared", str(relocatable)], self.folder / "k.so")
        code, expected = CodeObject(linked.file, "gfx900"), programs.expected(source, self.folder)
        self.assertEqual(first_error(code, expected), "")
        self.assertRegex(first_error(code, expected[::-1]), r"^out\[0\] is ")


if __name__ == "__main__":
    unittest.main()
