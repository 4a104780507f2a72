# A new model is a header here, and its name in this list: foo_bar.hpp defines mc::models::FooBar.
set(models pi european asian barrier heston photon reactions ising)

# Each model is compiled in a file of its own, so that they build in parallel.
set(sources)
foreach(name IN LISTS models)
  set(type "")
  string(REPLACE "_" ";" words ${name})
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 initial)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    string(APPEND type ${initial}${rest})
  endforeach()
  file(CONFIGURE OUTPUT ${name}.${MCSIM_MODEL_SUFFIX} @ONLY CONTENT [[
#include "@CMAKE_CURRENT_SOURCE_DIR@/@name@.hpp"
#include "@CMAKE_CURRENT_SOURCE_DIR@/models.hpp"
namespace mc::detail {
NamedModel built_in_@name@() {
  return named<models::@type@, default_build | build_traced | build_portable_gpu>("@name@");
}
}
]])
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.${MCSIM_MODEL_SUFFIX})
  string(APPEND declarations "NamedModel built_in_${name}();\n")
  string(APPEND includes "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${name}.hpp\"\n")
  string(APPEND instances "&default_instance<Real, build_portable_gpu | default_methods, models::${type}>, ")
  string(APPEND calls "detail::built_in_${name}(), ")
endforeach()
file(CONFIGURE OUTPUT built_in.cpp @ONLY CONTENT [[
#include "@CMAKE_CURRENT_SOURCE_DIR@/models.hpp"
namespace mc::detail {
@declarations@}
std::vector<mc::NamedModel> mc::built_in_models() { return {@calls@}; }
]])

# GPU kernels for portable arithmetic need other flags. Naming a model's instance here makes those that its file links to.
if(MCSIM_HAS_CUDA)
  foreach(real float double)
    file(CONFIGURE OUTPUT portable_${real}.cu @ONLY CONTENT [[
@includes@#include "@CMAKE_CURRENT_SOURCE_DIR@/models.hpp"
namespace mc::detail {
using Real = @real@;
Instance (*portable_@real@_models[])() = {@instances@};
}
]])
    list(PREPEND sources ${CMAKE_CURRENT_BINARY_DIR}/portable_${real}.cu)
    mcsim_compile_portably(${CMAKE_CURRENT_BINARY_DIR}/portable_${real}.cu)
  endforeach()
endif()

mcsim_library(models ${sources} ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp)
target_link_libraries(mcsim_models PUBLIC mcsim::mcsim)
# These checks would make the kernels several times slower to compile. The tests' own models run the same loops with them.
if(MCSIM_SANITIZE)
  target_compile_options(mcsim_models PRIVATE -fno-sanitize-address-use-after-scope
                                              -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
endif()

if(MCSIM_CLI)
  add_executable(mcsim_program main.cpp)
  set_target_properties(mcsim_program PROPERTIES OUTPUT_NAME mcsim RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(mcsim_program PRIVATE mcsim::cli mcsim::models)
  mcsim_own_flags(mcsim_program)
  if(TARGET mcsim_mpi)
    add_dependencies(mcsim_program mcsim_mpi)
  endif()
endif()
