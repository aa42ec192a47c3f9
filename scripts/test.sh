#!/bin/bash
# Builds everything and runs the tests. Arguments go to ctest.
# usage: [PRESET=sanitize] scripts/test.sh [-R PATTERN]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh all
ctest --preset "${PRESET:-release}" -j "$(nproc)" "$@"

# ctest names the skipped tests, but not their reasons.
build=build${PRESET:+-$PRESET}
grep -h '^skipped: ' "${build%-release}/Testing/Temporary/LastTest.log" | sort -u || true
