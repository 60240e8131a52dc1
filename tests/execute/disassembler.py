"""LLVM's disassembler, called in this process: starting llvm-objdump costs more than running a kernel."""

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint64, c_void_p
from functools import cache

LONGEST = 20  # bytes of an instruction


@cache
def library() -> ctypes.CDLL:
    llvm = ctypes.CDLL("libLLVM-22.so")
    for part in "TargetInfo", "TargetMC", "Disassembler":
        llvm[f"LLVMInitializeAMDGPU{part}"]()
    llvm.LLVMCreateDisasmCPUFeatures.argtypes = [
        c_char_p,
        c_char_p,
        c_char_p,
        c_void_p,
        c_int,
        c_void_p,
        c_void_p,
    ]
    llvm.LLVMCreateDisasmCPUFeatures.restype = c_void_p
    llvm.LLVMDisasmInstruction.argtypes = [c_void_p, c_char_p, c_uint64, c_uint64, c_char_p, c_size_t]
    llvm.LLVMDisasmInstruction.restype = c_size_t
    return llvm


@cache
def context(gpu: str, wave_size: int) -> int:
    features = f"+wavefrontsize{wave_size}".encode()
    return int(
        library().LLVMCreateDisasmCPUFeatures(
            b"amdgcn-amd-amdhsa", gpu.encode(), features, None, 0, None, None
        )
    )


def disassemble(code: bytes, gpu: str, wave_size: int) -> tuple[str, int]:
    """The text and size of the first instruction. The size is 0 if there is none."""
    text = ctypes.create_string_buffer(256)
    size = library().LLVMDisasmInstruction(context(gpu, wave_size), code, len(code), 0, text, len(text))
    return text.value.decode().strip(), size
