#!/usr/bin/env bash
# usage: check.sh installed|fetched BUILD [NVCC]
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd) way=$1 build=$2 nvcc=${3:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/tests/consumer" project

# Running models needs none of the command line's libraries. There is no build type, as in many projects.
flags=(-DCMAKE_DISABLE_FIND_PACKAGE_{HDF5,boost_program_options,tomlplusplus,GTest}=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
[[ -z $nvcc ]] || flags+=(-DCMAKE_CUDA_COMPILER="$nvcc" -DCMAKE_CUDA_ARCHITECTURES=75)
if [[ $way == installed ]]; then
  cpack --config "$build/CPackConfig.cmake" -B archive
  mkdir 'moved here' && tar -xf archive/*.tar.gz -C 'moved here' --strip-components=1
  if grep -rIlF "$source/" 'moved here'; then exit 1; fi
  flags+=(-DCMAKE_PREFIX_PATH="$work/moved here")
else
  mkdir mcsim && cp -r "$source"/{CMakeLists.txt,cmake,kernels,mc,models,rng} mcsim
  git -C mcsim init -qb main && git -C mcsim add . && git -C mcsim -c user.name=test -c user.email= commit -qm Copy
  flags+=(-DMCSIM_URL="file://$work/mcsim")
fi
cmake -S project -B out "${flags[@]}"
cmake --build out --parallel 2
out/on_cpu
out/portable
[[ -z $nvcc ]] || out/on_either
if grep '"command".*/project/main.cpp' out/compile_commands.json | grep -E -- ' -(W|O|ffp)'; then exit 1; fi
[[ $way == installed ]] || exit 0

cmake -S project -B with_cli -DCMAKE_PREFIX_PATH="$work/moved here" -DCOMPONENTS=cli
cmake --build with_cli --target tool
with_cli/tool models own >own.toml
with_cli/tool run own.toml | grep ' 3\.14'
for program in with_cli/tool 'moved here/bin/mcsim'; do
  MCSIM_CACHE=$work/cache "$program" run 'moved here/share/mcsim/configs/shuffle.toml' --set run.samples=1e5 | grep ' 4\.5'
done

export MCSIM_CACHE=$work/cache PATH="$work/moved here/bin:$PATH"
cmake -S project -B with_campaign -DCMAKE_PREFIX_PATH="$work/moved here" -DCOMPONENTS=campaign \
  -DCMAKE_DISABLE_FIND_PACKAGE_{Boost,boost_program_options,nlohmann_json}=ON
cmake --build with_campaign --target campaign module --parallel 2
rm -r 'moved here/include' cache # a model is compiled without them
with_campaign/campaign 'moved here/share/mcsim/configs'
mcsim show scan.h5 | grep '12 *0\.07[67]'
mcsim report scan.h5
mcsim merge scan.h5 again.h5 -o merged.h5 | grep '1,000,000 samples'
rm -r cache
/usr/bin/python3 - <<'END'
import ctypes

mean_of = ctypes.CDLL("with_campaign/libmodule.so", ctypes.RTLD_LOCAL).mean_of
mean_of.restype = ctypes.c_double
assert abs(mean_of(b"model = 'moved here/share/mcsim/configs/shuffle.hpp'") - 4.538044) < 0.01
open("nested.hpp", "w").write("""
struct Three { MC_HD double operator()(auto&) const { return 3; } };
struct Model {
  double three = mc::run(Three{}, {.samples = 2})["value"].mean;
  MC_HD double operator()(auto&) const { return three; }
};""")
assert mean_of(b"model = 'nested.hpp'") == 3
assert abs(mean_of(b"model = 'formula'\ninputs.z.distribution = 'normal'\nformulas.y = 'z^2'") - 1) < 0.01
END
