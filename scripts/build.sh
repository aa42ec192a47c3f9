#!/bin/bash
# Installs what is missing and builds into build/bin.
# usage: [PRESET=sanitize] scripts/build.sh [TARGET...]     default: ptxlint and ptxkit
# WERROR=ON makes warnings errors. UNITY=N compiles N files as one, and 0 a whole library. That is less work,
# but keeps few cores busy, so it is the default only with up to four.
# PYTHON names an interpreter that has nanobind, for which the Python package is then built.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh g++ cmake ninja-build python3 re2c libfmt-dev catch2 libcli11-dev nlohmann-json3-dev \
  libtomlplusplus-dev libxxhash-dev zlib1g-dev libre2-dev libpugixml-dev libelf-dev libzstd-dev liblz4-dev \
  pkg-config git make dpkg-dev file
(($#)) || set -- ptxlint ptxkit
(($(nproc) > 4)) || UNITY=${UNITY:-0}
cmake --preset "${PRESET:-release}" -DPTXKIT_WERROR="${WERROR:-OFF}" ${UNITY:+-DCMAKE_UNITY_BUILD_BATCH_SIZE="$UNITY"} \
  ${PYTHON:+-DPTXKIT_PYTHON=ON -DPython_EXECUTABLE="$PYTHON"}
cmake --build --preset "${PRESET:-release}" --target "$@"
