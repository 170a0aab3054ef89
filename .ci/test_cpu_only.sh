#!/usr/bin/env bash
# Podium without the CUDA toolkit, first with nvcc hidden and then with the module turned off: it
# configures, says what is off, builds and runs. After a release build, ccache has the objects.
#
#   .ci/test_cpu_only.sh [CMAKE_ARGUMENT]...
set -euo pipefail
cd "$(dirname "$0")/.."

readonly tree=build-cpu
readonly comparison=("$tree/bin/podium" run -w matmul:n=128 -s eager -s eft --rounds 2)
# With other flags than build/'s, ccache would have nothing.
werror=$(sed -n 's/^PODIUM_WERROR:BOOL=//p' build/CMakeCache.txt 2>/dev/null || true)
readonly configure=(cmake --preset release -B "$tree" -U CMAKE_CUDA_COMPILER -U NVCC
  ${werror:+"-DPODIUM_WERROR=$werror"} "$@")

# expect STATUS TEXT COMMAND...
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  ((status == $1)) && [[ $output == *"$2"* ]] && return 0
  printf '%s\ncpu-only: wanted status %s and "%s" from: %s\n' "$output" "$1" "$2" "${*:3}" >&2
  return 1
}

build_and_run() {
  expect 0 "The CUDA module is off" "${configure[@]}" "$@"
  cmake --build "$tree" --target podium
  expect 0 "eft" "${comparison[@]}"
  expect 2 "has no CUDA module" "${comparison[@]}" -m cuda:1
}

hidden="${CUDA_HOME:-}/bin;/usr/local/cuda/bin"
while read -r nvcc; do hidden+=";${nvcc%/*}"; done < <(type -ap nvcc)
unset CUDACXX

if [[ ";$hidden;" == *";/usr/bin;"* ]]; then
  echo "cpu-only: skipping the build with nvcc hidden, since it lies among the system's programs"
else
  expect 1 "nvcc was not found" "${configure[@]}" -DCMAKE_IGNORE_PATH="$hidden" -DPODIUM_CUDA=ON
  build_and_run -DCMAKE_IGNORE_PATH="$hidden" -DPODIUM_CUDA=AUTO
fi
build_and_run -DCMAKE_IGNORE_PATH= -DPODIUM_CUDA=OFF
echo "cpu-only: passed"
