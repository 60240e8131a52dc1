"""Compiles one program with and without the plugin, and says what to count."""

from collections.abc import Callable, Iterator
from pathlib import Path

from code_object import CodeObject
from compiler import Compilation
from errors import Fault, Unsupported
from trials import first_error

COUNTS = (
    "ran",  # the pair of a program and a GPU was judged
    "same",  # the plugin's object equals the plain one, so it was not executed
    "wrong with plugin",  # a wrong result, a stray access or a failure to compile, which plain LLVM lacks
    "wrong with plain",  # seen only if the plugin's object is wrong too, or needs more scratch
    "unsupported",  # plain LLVM does not compile it, or the emulator does not know an instruction
    "warned",  # by the plugin
    "scratch larger",  # these two count only right objects
    "scratch smaller",
)
Finding = tuple[str, str]  # one of COUNTS, and a complaint or nothing
Reference = Callable[[], list[bytes]]  # called only if an object has to run


def compare(
    compilation: Compilation, gpu: str, plugin: Path, verify: bool, expected: Reference
) -> Iterator[Finding]:
    """Raises Fault where plain LLVM fails to compile."""
    plain = compilation.finish(None, False)
    try:
        folded = compilation.finish(plugin, verify)
    except Fault as fault:
        if not verify or not fails_verifier(compilation):
            yield "ran", ""
            yield "wrong with plugin", str(fault)
            return
        yield from compare(compilation, gpu, plugin, False, expected)
        return
    if folded.warning and folded.warning != plain.warning:
        yield "warned", folded.warning
    if folded.file == plain.file:
        yield "ran", ""
        yield "same", ""
        return

    before, after = CodeObject(plain.file, gpu), CodeObject(folded.file, gpu)
    error = first_error(after, expected())
    plain_error = error and first_error(before, expected())
    yield "ran", ""
    if plain_error:
        yield "wrong with plain", plain_error
    elif error:
        yield "wrong with plugin", error
    elif after.scratch > before.scratch:
        # Where plain LLVM's smaller frame gives a wrong result, the growth is the price of a right one.
        plain_error = first_error(before, expected())
        growth = f"{before.scratch} -> {after.scratch}"
        yield ("wrong with plain", f"{plain_error} (right with plugin)") if plain_error else (
            "scratch larger",
            growth,
        )
    elif after.scratch < before.scratch:
        yield "scratch smaller", ""


def fails_verifier(compilation: Compilation) -> bool:
    try:
        compilation.finish(None, True)
    except Fault:
        return True
    return False


def judge(
    source: Path, gpu: str, plugin: Path, verify: bool, expected: Reference, folder: Path
) -> list[Finding]:
    findings: list[Finding] = []
    try:
        for finding in compare(Compilation(source, gpu, folder), gpu, plugin, verify, expected):
            findings.append(finding)
    except (Fault, Unsupported) as reason:
        findings.append(("unsupported", str(reason)))
    return findings
