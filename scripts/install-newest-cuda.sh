#!/bin/bash
# Installs, from PyPI into build/newest-cuda, the nvcc and ptxas of the newest PTX that ptxkit knows. Tests use them if they are there.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=build/newest-cuda
[[ ! -x $folder/bin/ptxas ]] || exit 0
scripts/install-packages.sh python3-pip
python3 -m pip install -q --target $folder 'nvidia-cuda-nvcc==13.5.*' nvidia-cuda-cccl
ln -sfn nvidia/cu13/bin $folder/bin
