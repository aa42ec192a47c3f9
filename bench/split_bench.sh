#!/bin/bash
# Times ptxas on each module whole, and on its parts in parallel. Then says what more cores could gain.
# usage: bench/split_bench.sh ARCH MAX_ENTRIES FILE...
set -euo pipefail
arch=$1 max_entries=$2
shift 2
ptxkit=$(dirname "$0")/../build/bin/ptxkit
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints the milliseconds that a command takes.
timed() {
  local start=$EPOCHREALTIME
  "$@" >&2 || return
  echo $(((${EPOCHREALTIME/[.,]/} - ${start/[.,]/}) / 1000))
}
export -f timed
split() { "$ptxkit" split "$1" --out "$work/parts" --max-entries "$max_entries" >"$work/list" 2>/dev/null; }
assemble_parts() {
  xargs -d '\n' -P "$(nproc)" -n 1 bash -c 'timed ptxas -w "-arch=$0" -o /dev/null "$1"' "$arch" <"$work/list" >"$work/times"
}

printf '%-32s %6s %9s %9s %9s %14s\n' "ms, on $(nproc) cores" parts whole split parts 'slowest part'
for file in "$@"; do
  whole=$(timed ptxas -w "-arch=$arch" -o /dev/null "$file")
  splitting=$(timed split "$file")
  parts=$(timed assemble_parts)
  printf '%-32s %6d %9d %9d %9d %14d\n' "$(basename "$file")" "$(wc -l <"$work/list")" "$whole" "$splitting" "$parts" \
    "$(sort -n "$work/times" | tail -1)"
done
