"""Runs the real clang and llc, but loads each only once: loading LLVM costs more than compiling a kernel."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path


@cache
def preload() -> int:
    """A descriptor of the library that fork_server.c compiles to."""
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("fork_server.c"), f"{folder}/fork_server.so"
        subprocess.run(["gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
        return os.open(library, os.O_RDONLY)


class Server:
    """It ends with this process, which closes its input. It keeps the environment that it started in."""

    def __init__(self, program: str) -> None:
        self.path = shutil.which(program) or program
        self.messages = tempfile.TemporaryFile(buffering=0)
        self.process = subprocess.Popen(
            [self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.messages,
            text=True,
            pass_fds=[preload()],
            env=os.environ | {"LD_PRELOAD": f"/proc/self/fd/{preload()}", "LD_BIND_NOW": "1"},
        )

    def run(self, arguments: list[str]) -> tuple[int, str]:
        assert self.process.stdin and self.process.stdout
        self.messages.seek(0)
        self.messages.truncate()
        print(self.path, *arguments, sep="\t", file=self.process.stdin, flush=True)
        status = os.waitstatus_to_exitcode(int(self.process.stdout.readline()))
        self.messages.seek(0)
        return status, self.messages.read().decode(errors="replace")


server = cache(Server)


def run(command: list[str]) -> tuple[int, str]:
    """The exit status and the messages."""
    return server(command[0]).run(command[1:])
