#!/bin/bash
# Usage: built_seeds.sh FOLDER
# Builds a small file of each kind that `scan` reads.
set -euo pipefail
cases=$(realpath "$(dirname "$0")/../e2e/scan")
mkdir -p "$1"
cd "$1"

hip() {
    clang-22 -O2 -nogpuinc -nogpulib --offload-arch=gfx90a:xnack- -DWORDS=8 -DUSER=user -c "$cases/pick.hip" "$@"
}

llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj "$cases/figures.ll" -o hsa.o
llc-22 -mcpu=gfx1030 -filetype=obj "$cases/shaders.ll" -o pal.o
llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj -o tuned.o <<'END'
module asm ".pushsection .framefold.tuning"
module asm ".asciz \221\098\09-a -b\09k\22"
module asm ".popsection"
define amdgpu_kernel void @k() { ret void }
END
hip -o host.o
hip -o bitcode.o -fgpu-rdc
hip -o compressed.o --offload-compress
clang-offload-bundler-22 --type=bc --targets=hip-amdgcn-amd-amdhsa--gfx1030 --input=pal.o --output=bundle
python3 "$cases/compress.py" 1 zlib <bundle >bundle.zlib
python3 "$cases/compress.py" 2 zstd <bundle >bundle.zstd
clang-offload-packager-22 -o offload.bin --image=file=pal.o,triple=amdgcn-amd-amdhsa
cp pal.o a-name-too-long-for-a-header.o
ar rcs archive.a pal.o a-name-too-long-for-a-header.o
