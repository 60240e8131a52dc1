"""Compiles OpenCL with clang, and LLVM IR with llc. A comment `flags: ...` in the source replaces -O2."""

import re
from pathlib import Path
from typing import NamedTuple

import processes
from errors import Fault


class Compiled(NamedTuple):
    file: bytes
    warning: str  # the first line


def first_line(messages: str) -> str:
    return next((line for line in messages.splitlines() if line.strip("# ")), "")


class Compilation:
    """One source for one GPU. The front end and the optimiser run once, however many objects are made."""

    def __init__(self, source: Path, gpu: str, folder: Path) -> None:
        """Raises Fault if the source does not compile."""
        match = re.search(r"^(?://|;) flags:(.*)", source.read_text(), re.MULTILINE)
        self.flags = [f"-mcpu={gpu}", *(match[1].split() if match else ["-O2"])]
        self.output, self.ir, self.opencl = folder / "output", source, source.suffix == ".cl"
        if self.opencl:
            self.ir = folder / "optimised.bc"
            # Clang makes a callable copy of each kernel, which would double the back end's work.
            internal = ["-mllvm", "-amdgpu-internalize-symbols"]
            self.run(
                [*self.clang(), *internal, "-emit-llvm", "-Xclang", "-emit-llvm-uselists", str(source)],
                self.ir,
            )

    def clang(self) -> list[str]:
        return [
            "clang-22",
            "-c",
            "-w",
            "-target",
            "amdgcn-amd-amdhsa",
            "-nogpulib",
            "-fno-crash-diagnostics",
            "-mllvm",
            "-disable-promote-alloca-to-lds",
            *self.flags,
        ]

    @staticmethod
    def run(command: list[str], output: Path) -> Compiled:
        status, messages = processes.run([*command, "-o", str(output)])
        if status:
            verifier = re.search(r"Bad machine code: .*(?= \*)", messages)
            raise Fault(f"does not compile: {verifier[0] if verifier else first_line(messages) or status}")
        return Compiled(output.read_bytes(), first_line(messages))

    def finish(self, plugin: Path | None, verify: bool) -> Compiled:
        """Runs the back end. Raises Fault if it fails."""
        if self.opencl:
            command = [*self.clang(), "-Xclang", "-disable-llvm-passes"]
            command += [f"-fplugin={plugin}"] * bool(plugin) + ["-mllvm", "-verify-machineinstrs"] * verify
        else:
            command = ["llc-22", "-filetype=obj", "-disable-promote-alloca-to-lds", *self.flags]
            command += [f"-load={plugin}"] * bool(plugin) + ["-verify-machineinstrs"] * verify
        return self.run([*command, str(self.ir)], self.output)
