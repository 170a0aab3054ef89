#!/usr/bin/env bash
# Installs the Python package as a user would, PyTorch included, and runs all of its tests on that
# copy. The environment takes some gigabytes, so it is kept in .deps/ for the next run.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly venv=$PWD/.deps/torch-venv
# The compiler's name and flags are those of build/, so that ccache has the objects.
export CXX=${CXX:-c++}
werror=$(sed -n 's/^PODIUM_WERROR:BOOL=//p' build/CMakeCache.txt)
[[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv --clear "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-input '.[torch]' pytest \
  --config-settings="cmake.define.PODIUM_WERROR=$werror"
PODIUM=$PWD/build/bin/podium "$venv/bin/python" -B -m pytest -q -p no:cacheprovider tests/python
