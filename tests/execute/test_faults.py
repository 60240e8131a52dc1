"""Compiles each executable case of tests/cases/faults with the plugin at $PLUGIN, and runs the finished object."""

import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import emulator
import host
import launch
from addresses import IN, OUT
from candidates import PLUGIN, Module, Option
from code_object import CodeObject
from compiler import Compilation
from memory import texel
from trials import first_error

CASES = Path(__file__).resolve().parent.parent / "cases/faults"
CLANG = "clang-22 -O2 -target amdgcn-amd-amdhsa -nogpulib -c -mllvm -verify-machineinstrs".split()
LLC = "llc-22 -verify-machineinstrs".split()


def run_kernel(code: CodeObject, buffers: list[int], integers: list[int], data: list[int]) -> list[int]:
    """Runs one work item, and returns the first two words of `out`."""
    out, arguments = bytearray(8), struct.pack(f"<{len(buffers)}Q{len(integers)}i", *buffers, *integers)
    emulator.run(launch.kernel(code, 1, out, struct.pack(f"<{len(data)}i", *data), arguments))
    return list(struct.unpack("<2i", out))


class Faults(unittest.TestCase):
    def setUp(self) -> None:
        self.plugin = Path(os.environ["PLUGIN"]).resolve()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, command: list[str], output: Path) -> bytes:
        compiled = Compilation.run(command, output)
        self.assertEqual(compiled.warning, "")
        return compiled.file

    def compile(self, case: str, gpu: str, *flags: str, entry: str = "k") -> CodeObject:
        if case.endswith(".cl"):
            command = [*CLANG, f"-fplugin={self.plugin}"]
        else:
            command = [*LLC, f"-load={self.plugin}", "-filetype=obj"]
        return CodeObject(
            self.build([*command, f"-mcpu={gpu}", *flags, str(CASES / case)], self.folder / "k.o"), gpu, entry
        )

    def test_overlap_reordered_by_machine_sink(self) -> None:
        code = self.compile("overlap-reordered-by-machine-sink.ll", "gfx90a", "-enable-misched=0")
        self.assertEqual(run_kernel(code, [OUT], [42, 3, 0, 1], [])[0], 56)

    def test_overlap_reordered_by_scheduler(self) -> None:
        for gpu in "gfx900", "gfx90a", "gfx1030":
            with self.subTest(gpu):
                code = self.compile("overlap-reordered-by-scheduler.cl", gpu)
                self.assertEqual(run_kernel(code, [OUT, IN], [0, 0], [3, 42]), [42, 14])

    def test_address_carried_by_phi(self) -> None:
        code = self.compile("address-carried-by-phi.ll", "gfx1030")
        self.assertEqual(run_kernel(code, [OUT], [2, 3], [])[0], 3)

    def test_live_locals_with_one_address(self) -> None:
        inner, outer = run_kernel(self.compile("live-locals-with-one-address.cl", "gfx1030"), [OUT], [], [])
        self.assertGreaterEqual(abs(inner - outer), 256)

    def test_variables_in_a_host(self) -> None:
        for gpu in "gfx900", "gfx1100":
            code = self.compile("variables-in-a-host.cl", gpu, "-g", "-mllvm=-amdgpu-internalize-symbols")
            self.assertLess(code.scratch, 4100)
            places = []
            for name in "first", "second":
                entry = subprocess.check_output(
                    ["llvm-dwarfdump-22", f"--name={name}", self.folder / "k.o"], text=True
                )
                places += map(int, re.findall(r"DW_OP_fbreg \+(\d+)", entry))
            self.assertEqual(run_kernel(code, [OUT, IN], [], [0, 0, 0, 0]), places)

    def test_helper_lanes_lose_split_slot(self) -> None:
        code, pixel = self.compile("helper-lanes-lose-split-slot.ll", "gfx1100", entry="main"), 2
        out, quad = bytearray(64), [(lane, 10 + lane) for lane in range(4)]
        wave = launch.shader(code, 1 << pixel, out, b"", [0] * 11 + launch.words(OUT, 4))
        wave.v[1][:4] = [v for _, v in quad]
        emulator.run(wave)
        for _ in range(2):  # each sample gives the coordinates of the next
            quad = [(texel(quad, lane, 0), texel(quad, lane, 1)) for lane in range(4)]
        self.assertEqual(
            list(struct.unpack("<48x4I", out)), [texel(quad, pixel, channel) for channel in range(4)]
        )

    def check_whole_wave_function(self, case: str, gpu: str) -> None:
        # llc crashes if it writes a PAL object that has no shader, so the assembler writes it.
        assembly = self.folder / "f.s"
        self.build([*LLC, f"-load={self.plugin}", f"-mcpu={gpu}", str(CASES / case)], assembly)
        assembler = f"llvm-mc-22 -triple=amdgcn-amd-amdpal -mcpu={gpu} -filetype=obj".split()
        code = CodeObject(self.build([*assembler, str(assembly)], self.folder / "f.o"), gpu, "f")
        wave = launch.function(code, 0b101, 16384)
        wave.v[0][:3] = [70, 71, 72]
        emulator.run(wave)
        self.assertEqual(wave.get(wave.exec), 0b101)
        self.assertEqual(wave.v[0][:3], [70, 71, 72])

    def test_whole_wave_base_before_setup(self) -> None:
        self.check_whole_wave_function("whole-wave-base-before-setup.ll", "gfx1030")

    def test_whole_wave_carry_before_setup(self) -> None:
        self.check_whole_wave_function("whole-wave-carry-before-setup.ll", "gfx803")

    def test_last_use_mark_in_shared_slot(self) -> None:
        code = self.compile("last-use-mark-in-shared-slot.mir", "gfx1200", "-start-before=greedy,2")
        wave = launch.kernel(code, 1, bytearray(), b"", b"")
        emulator.run(wave)
        self.assertEqual(wave.v[0][0], 41)

    def test_shared_across_returns_twice(self) -> None:
        for selector in "-global-isel=0", "-global-isel=1":
            with self.subTest(selector):
                code = self.compile("shared-across-returns-twice.ll", "gfx1030", selector, entry="f")
                wave = launch.function(code, 1, 1024)
                emulator.run(wave)
                self.assertEqual(wave.v[0][0], 42)

    def test_aligned_arrays_grow(self) -> None:
        source = CASES / "aligned-arrays-grow.cl"
        code = CodeObject(
            Compilation(source, "gfx1100", self.folder).finish(self.plugin, True).file, "gfx1100"
        )
        self.assertEqual(first_error(code, host.results(source, self.folder)), "")
        self.assertLessEqual(code.scratch, 2048)

    def test_split_tuple_overwrites_its_slot(self) -> None:
        """The fault is LLVM's. When this fails, LLVM has changed, and the option deserves another trial."""
        source = CASES / "split-tuple-overwrites-its-slot.cl"
        module = Module(source.read_text(), "gfx1100", self.plugin, self.folder)
        option, expected = Option("-amdgpu-load-store-vectorizer=0", "BACK_END"), host.results(
            source, self.folder
        )
        for candidate, error in ((), "^$"), ((option,), r"^out\[67\]"), ((option, PLUGIN), r"^out\[67\]"):
            code = CodeObject(module.compile(candidate, verify=True), "gfx1100")
            self.assertRegex(first_error(code, expected), error)

    def test_arrays_in_opposite_arms(self) -> None:
        code, data = self.compile("arrays-in-opposite-arms.cl", "gfx1030"), [*range(1000, 1100), 7, 90]
        self.assertEqual(run_kernel(code, [OUT, IN], [1, 100], data), [1014, 0])
        self.assertEqual(run_kernel(code, [OUT, IN], [0, 100], data), [0, 1000])
        self.assertLessEqual(code.scratch, 416)

    def test_local_without_accesses(self) -> None:
        code = self.compile("local-without-accesses.ll", "gfx1030")
        self.assertEqual(run_kernel(code, [OUT], [99, 99], [])[0], 5)
        self.assertLessEqual(code.scratch, 416)


if __name__ == "__main__":
    unittest.main()
