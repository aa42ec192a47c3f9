#!/bin/bash
# Runs the formatters, linters and type checker. It needs the build that scripts/test.sh makes.
# usage: scripts/lint.sh [--fix]     --fix formats the files instead
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh git clang-format clang-tidy
tools=$(dirname "$(scripts/install-python.sh --torch)")
files() { git ls-files -z --cached --others --exclude-standard "$@"; }

if [[ ${1:-} == --fix ]]; then
  files '*.cpp' '*.h' | xargs -0 clang-format -i
  exec "$tools/ruff" format -q .
fi
files '*.cpp' '*.h' | xargs -0 clang-format --dry-run -Werror
"$tools/ruff" format -q --check .
"$tools/ruff" check -q .
"$tools/mypy" --cache-dir build/mypy scripts python/generate_ops.py
(cd build/python && "$tools/mypy" --cache-dir ../mypy-package --config-file ../../pyproject.toml -p ptxkit)
run-clang-tidy -quiet -p build -j "$(nproc)" -extra-arg=-Wno-unknown-warning-option \
  -extra-arg=-Wno-ignored-optimization-argument -extra-arg=-Qunused-arguments "^$PWD/(?!build)|/Unity/" >build/clang-tidy.log 2>&1 ||
  { grep -A3 -E 'error:|warning:' build/clang-tidy.log; exit 1; }
echo "Formatters, linters and type checker: clean"
