"""ROCm's own library finds every kernel in a code object that has a metadata note for each unit."""

import ctypes
import tempfile
import unittest
from ctypes import byref, c_size_t, c_uint64
from pathlib import Path

import launcher

SOURCE = Path(__file__).parent.parent / "kernels/launcher.hip"
KERNELS = "_Z4binsILi100EEvPii builds calls chooses counts measures stages weighs".split()
DATA_KIND_EXECUTABLE = 8


def call(name: str, *arguments: object) -> None:
    if status := ctypes.CDLL("libamd_comgr.so.2")[f"amd_comgr_{name}"](*arguments):
        raise RuntimeError(f"amd_comgr_{name} gives status {status}")


def result(name: str, *arguments: object) -> c_uint64:
    """Of a function whose last parameter receives a handle or a size."""
    value = c_uint64()
    call(name, *arguments, byref(value))
    return value


def kernel_names(file: bytes) -> list[str]:
    data = result("create_data", DATA_KIND_EXECUTABLE)
    call("set_data", data, c_size_t(len(file)), file)
    kernels = result("metadata_lookup", result("get_data_metadata", data), b"amdhsa.kernels")
    names = []
    for n in range(result("get_metadata_list_size", kernels).value):
        name = result("metadata_lookup", result("index_list_metadata", kernels, c_size_t(n)), b".name")
        size = c_size_t()
        call("get_metadata_string", name, byref(size), None)
        text = ctypes.create_string_buffer(size.value)
        call("get_metadata_string", name, byref(size), text)
        names.append(text.value.decode())
    return names


class Comgr(unittest.TestCase):
    def test_lists_every_kernel(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for clang in "clang++-19", "clang++-22":
            with self.subTest(clang):
                file = launcher.build(clang, ["-O2", "--offload-arch=gfx900"], SOURCE, folder)
                self.assertEqual(sorted(kernel_names(file)), KERNELS)


if __name__ == "__main__":
    unittest.main()
