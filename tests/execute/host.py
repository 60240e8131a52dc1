"""What an OpenCL kernel gives when it is compiled as C, without optimisation, and run on the host."""

import subprocess
from pathlib import Path

import processes
from errors import Unsupported
from trials import INPUTS, LANES, WORDS

HOST = f"""\
long read(int, void *, unsigned long), write(int, const void *, unsigned long);
typedef __SIZE_TYPE__ size_t;
#define kernel
#define global
#define private
#define amdgpu_num_vgpr(n)
#define amdgpu_num_sgpr(n)
#define LANE host_lane
#define SCALAR(x) (x)
#define PIN(file, x)
typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint; typedef unsigned long ulong;
typedef uint uint2 __attribute__((ext_vector_type(2))), uint4 __attribute__((ext_vector_type(4)));
typedef int int2 __attribute__((ext_vector_type(2))), int4 __attribute__((ext_vector_type(4)));
static uint host_lane;
#include KERNEL
int main(int argc, char **argv) {{
  static _Alignas(64) int in[{WORDS}], out[{WORDS}];
  void (*kernels[])(int *, const int *, int, int) = {{ENTRIES, 0}};
  if (read(0, in, sizeof in) != sizeof in) return 1;
  for (int n = 0; kernels[n]; n++) {{
    __builtin_memset(out, 0, sizeof out);
    for (host_lane = 0; host_lane < {LANES}; host_lane++) kernels[n](out, in, *argv[1] - '0', *argv[2] - '0');
    if (write(1, out, sizeof out) != sizeof out) return 1;
  }}
}}
"""


def results(kernel: Path, folder: Path) -> list[bytes]:
    """The final `out` for each of INPUTS."""
    return results_of_each(kernel, ["k"], folder)["k"]


def results_of_each(kernels: Path, entries: list[str], folder: Path) -> dict[str, list[bytes]]:
    source, program, data = folder / "host.c", folder / "host", folder / "host.in"
    source.write_text(HOST)
    macros = [f'-DKERNEL="{kernels}"', "-DENTRIES=" + ",".join(entries)]
    status, messages = processes.run(["clang-22", "-w", "-fwrapv", *macros, str(source), "-o", str(program)])
    if status:
        raise Unsupported("does not compile for the host: " + messages.partition("\n")[0])
    outs = []
    for given in INPUTS:
        data.write_bytes(given.data)
        try:
            with data.open() as file:
                outs.append(
                    subprocess.check_output([program, str(given.i), str(given.j)], stdin=file, timeout=60)
                )
        except subprocess.SubprocessError as error:
            raise Unsupported(f"fails on the host: {error}") from None
    size = 4 * WORDS
    return {entry: [out[n * size : (n + 1) * size] for out in outs] for n, entry in enumerate(entries)}
