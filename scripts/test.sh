#!/bin/bash
# Builds everything and runs the tests. Arguments go to ctest; with none, the few slow tests are left out.
# usage: [PRESET=sanitize] scripts/test.sh [-R PATTERN | -L slow]
set -euo pipefail
cd "$(dirname "$0")/.."

# Python cannot load a sanitized module.
[[ ${PRESET:-release} != release ]] || PYTHON=${PYTHON:-$(scripts/install-python.sh)}
PYTHON=${PYTHON:-} scripts/build.sh all
(($#)) || { echo "The slow tests are left out; run them with: scripts/test.sh -L slow"; set -- -LE slow; }
ctest --preset "${PRESET:-release}" -j "$(nproc)" "$@"

# ctest names the skipped tests, but not their reasons.
build=build${PRESET:+-$PRESET}
grep -h '^skipped: ' "${build%-release}/Testing/Temporary/LastTest.log" | sort -u || true
