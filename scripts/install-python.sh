#!/bin/bash
# Makes the Python environment of the tests if it is missing, and prints the path of its interpreter.
# usage: scripts/install-python.sh [--torch]     without PyTorch, the tests that need it are skipped
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$PWD/build/python-env
export PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1
{
  scripts/install-packages.sh python3-dev python3-venv
  # PyTorch from PyPI brings several gigabytes of CUDA with it.
  if [[ ${1:-} == --torch && ! -d $folder/conda-meta ]] && command -v micromamba >/dev/null; then
    rm -rf "$folder"
    micromamba create -qy -p "$folder" -c conda-forge python=3.12 pip pytorch-cpu numpy
  fi
  [[ -x $folder/bin/python ]] || python3 -m venv "$folder"
  "$folder/bin/python" -m pip install -q 'nanobind>=2.9,<4' 'numpy>=1.23' pytest \
    'ruff==0.14.*' 'mypy==1.18.*' ${1:+torch}
} >&2
echo "$folder/bin/python"
