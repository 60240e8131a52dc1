"""The tuner's options, as its own table has them, and compiling with a set of them as the tuner does."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from compiler import Compilation

TABLE = Path(__file__).resolve().parents[2] / "compiler/tuning/portfolio.c"
CLANG = "clang-22 -c -w -O3 -target amdgcn-amd-amdhsa -nogpulib -fno-crash-diagnostics".split()
NO_OPTIMISER = ["-Xclang", "-disable-llvm-passes"]


class Option(NamedTuple):
    text: str
    kind: str  # what follows FF_OPTION_


Candidate = tuple[Option, ...]
PLUGIN = Option("-framefold-plugin", "PLUGIN")


def read_table(path: Path) -> list[Option]:
    """Raises ValueError rather than leave a row out."""
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(), flags=re.DOTALL)
    table = re.search(r"ff_portfolio\[\w*\]\s*=\s*\{(.*?)\};", text, re.DOTALL)
    options = []
    for row in re.findall(r"\{(.*?)\}", table[1] if table else "", re.DOTALL):
        if re.search(r"\bFF_OPTION_PLUGIN\b", row):
            options.append(PLUGIN)
        elif match := re.fullmatch(r'\s*"(\S+)",\s*FF_OPTION_(BACK_END|SCHEDULER|OPTIMISER)\s*', row):
            options.append(Option(*match.groups()))
        else:
            raise ValueError(f"{path}: cannot read the row {{{row}}}")
    if not options:
        raise ValueError(f"{path}: no options in ff_portfolio")
    return options


def combination(options: list[Option], seed: str) -> Candidate:
    """Two or more options where there are so many, of which at most one is a scheduler, and the plugin."""
    r = random.Random(seed)
    schedulers = [option for option in options if option.kind == "SCHEDULER"]
    pool = [option for option in options if option.kind not in ("SCHEDULER", "PLUGIN")]
    pool += r.sample(schedulers, min(1, len(schedulers)))
    chosen = r.sample(pool, min(r.randint(2, 8), len(pool)))
    return (*(option for option in options if option in chosen), PLUGIN)


class Module:
    """OpenCL for one GPU. The front end runs once, and the optimiser once for each set of its own options."""

    def __init__(self, source: str, gpu: str, plugin: Path, folder: Path) -> None:
        self.command, self.plugin, self.output = [*CLANG, f"-mcpu={gpu}"], plugin, folder / "output"
        self.input = folder / "input.bc"
        (folder / "input.cl").write_text(source)
        self.unoptimised = Compilation.run(
            [*self.command, "-emit-llvm", *NO_OPTIMISER, str(folder / "input.cl")], self.output
        ).file
        self.optimised: dict[Candidate, bytes] = {}

    def run(self, ir: bytes, candidate: Candidate, flags: list[str]) -> bytes:
        command = [*self.command, *flags]
        for option in candidate:
            if option == PLUGIN:
                command.append(f"-fplugin={self.plugin}")
            else:
                command += ["-Xclang" if option.text.startswith("-fno-") else "-mllvm", option.text]
        self.input.write_bytes(ir)
        return Compilation.run([*command, str(self.input)], self.output).file

    def compile(self, candidate: Candidate, verify: bool = False) -> bytes:
        """The object. Raises Fault if the compiler fails."""
        early = tuple(option for option in candidate if option.kind == "OPTIMISER")
        if early not in self.optimised:
            # Clang makes a callable copy of each kernel, which would double the back end's work.
            flags = ["-emit-llvm", "-Xclang", "-emit-llvm-uselists", "-mllvm", "-amdgpu-internalize-symbols"]
            self.optimised[early] = self.run(self.unoptimised, early, flags)
        return self.run(
            self.optimised[early], candidate, NO_OPTIMISER + ["-mllvm", "-verify-machineinstrs"] * verify
        )
