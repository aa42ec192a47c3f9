#!/bin/bash
# Packs fill.ptx in each way that NVIDIA's fatbinary can, for the tests and the fuzzer. --concat needs that of CUDA 13.5.
set -euo pipefail
cd "$(dirname "$0")"
out=$(realpath -m ../fuzz/inputs/binary)
mkdir -p "$out"

pack() {
  fatbinary -64 --create="$out/$1" --ident=src/fill.cu --cmdline=-maxrregcount=32 "${@:2}" \
    --image3=kind=ptx,sm=80,file=fill.ptx --image3=kind=ptx,sm=90a,file=fill.ptx
}
pack plain --compress-mode=none
pack lz4 --compress-mode=speed
pack zstd --compress-mode=size
pack concatenated-lz4 --concat --compress-mode=speed
pack concatenated-zstd --concat

cd "$out"
echo '.section .nv_fatbin, "a"; .incbin "zstd"' | as -o object
cp object an-object-with-a-long-name.o
rm -f archive
ar rcD archive an-object-with-a-long-name.o
rm an-object-with-a-long-name.o
