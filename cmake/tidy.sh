#!/usr/bin/env bash
# Runs clang-tidy on every C++ and CUDA file. `./dev lint` calls it from the root.
set -euo pipefail
cmake -S . -B build/lint -DMCSIM_CUDA=OFF -DMCSIM_TESTS=ON -DMCSIM_BENCH=ON -DMCSIM_PYTHON=ON \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
flags=(-std=c++20 -Ibuild/lint/include -Itests/consumer)

# Version 22 skips system headers, which makes it three times as fast, and it can read CUDA's.
tidy=(clang-tidy)
if command -v clang-tidy-22 >/dev/null; then
  # The default version's checks, less those that in this one would rewrite tests for NaN, drop the braces that
  # designated initialisers need, pass SIMD values by reference, or see leaks in std::function.
  checks=$(clang-tidy --list-checks | awk 'NR > 1 && NF {printf ",%s", $1}')
  checks+=,-readability-simplify-boolean-expr,-readability-redundant-member-init,-performance-unnecessary-value-param
  checks+=,-clang-analyzer-cplusplus.NewDeleteLeaks
  tidy=(clang-tidy-22 --checks="-*$checks")
fi
each() {
  xargs -P "$(nproc)" -I{} "${tidy[@]}" --quiet --config-file=.clang-tidy {} "$@" 2>&1 | { grep -v ' generated' || true; }
}

grep -oP '"file": "\K[^"]+' build/lint/compile_commands.json | grep -v build/lint/carried_headers.cpp | each -p build/lint
printf '%s\n' configs/*.hpp tests/modelling/*.hpp tests/importance/{tilted,every_draw}.hpp tests/consumer/*.cpp \
  tests/chains/{densities,items,spin_glass}.hpp tests/portable/everything.hpp | each -- -xc++ "${flags[@]}" -include mc/mc.hpp

nvcc=$(command -v nvcc /usr/local/cuda/bin/nvcc | head -1) || true
if [[ -z $nvcc || ${tidy[0]} != clang-tidy-22 ]]; then
  echo "The CUDA files were not checked: that takes a toolkit, and clang-tidy-22 to read its headers." >&2
  exit 0
fi
cuda=$(dirname "$(dirname "$(realpath "$nvcc")")")
printf '%s\n' kernels/cuda/*.cpp | each -- "${flags[@]}" -isystem "$cuda/include"
flags+=(-xcuda --cuda-host-only --cuda-path="$cuda" -nocudalib -Wno-unknown-cuda-version -isystem "$cuda/include/cccl")
printf '%s\n' kernels/*/*.cu | each -- "${flags[@]}"
# The path analyser takes up to three minutes on one of these, so they get only the other checks.
tidy=(clang-tidy-22 --checks="-*$checks,-clang-analyzer-*")
printf '%s\n' bench/gpu/*.cu tests/mc/*.cu | each -- "${flags[@]}" -DTEXTBOOK=textbook_fast
