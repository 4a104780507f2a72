# How mcsim's own targets are built. Nothing here reaches a project that uses them.

function(mcsim_own_flags target)
  # Unfused arithmetic gives the same bits on every CPU, and exact sums would not survive a parent project's -ffast-math.
  # A switch that forgets a generator or a kind is always an error.
  set(host -Wall -Wextra -Wshadow -Werror=switch -Wno-psabi -fno-fast-math -ffp-contract=off)
  set(device ${MCSIM_CUDA_FALLBACK} -DMC_NO_SKIPPED_MEMBERS)
  if(MCSIM_WERROR)
    list(APPEND host -Werror)
    list(APPEND device --Werror=all-warnings)
  endif()
  if(MCSIM_SANITIZE)
    list(APPEND host -fsanitize=${MCSIM_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${MCSIM_SANITIZE})
  endif()
  # -O3 runs no faster and compiles slower; and a project with no build type would get no optimisation at all.
  if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug" AND NOT MCSIM_SANITIZE)
    list(APPEND host -O2)
  endif()
  set(through_nvcc ${host})
  list(REMOVE_ITEM through_nvcc -Wshadow)
  list(TRANSFORM through_nvcc PREPEND -Xcompiler=)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>"
                                           "$<$<COMPILE_LANGUAGE:CUDA>:${device};${through_nvcc}>")
  target_link_libraries(${target} PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  if(MCSIM_HAS_CUDA)
    # CMake knows nvcc's C++20 only from 3.25.2.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  endif()
endfunction()

# For files whose GPU code is that of portable arithmetic.
set(MCSIM_PORTABLE_GPU_FLAGS -DMC_PORTABLE --fmad=false)
function(mcsim_compile_portably)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${MCSIM_PORTABLE_GPU_FLAGS}")
endfunction()

# A folder's C++ files are compiled as one, which halves the first build. -DCMAKE_UNITY_BUILD=OFF stops that.
function(mcsim_compile_by_folder target)
  if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(IS_PREFIX CMAKE_CURRENT_BINARY_DIR ${source} generated)
    if(NOT generated AND source MATCHES "([^/]+)/[^/]+\\.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()

# For code that does not run for each sample, and is most of what there is to compile.
function(mcsim_compile_quickly target)
  if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug" AND NOT MCSIM_SANITIZE)
    target_compile_options(${target} PRIVATE -O1)
  endif()
endfunction()

# A static library mcsim_<name>, which users know as mcsim::<name>.
function(mcsim_library name)
  add_library(mcsim_${name} STATIC ${ARGN})
  add_library(mcsim::${name} ALIAS mcsim_${name})
  set_target_properties(mcsim_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  mcsim_own_flags(mcsim_${name})
  mcsim_compile_by_folder(mcsim_${name} ${ARGN})
  target_compile_options(mcsim_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
endfunction()

# No public header and no compiled model includes from these.
set(MCSIM_PRIVATE_FOLDERS
    "mc/(campaign|cli|compile|config|dependence|derived|doubts|estimate|file|format|importance|methods|pilot|plan|report|run|seeding|spread|stats|system)")

# Users see only <mc/...>, so that our rng/, kernels/ and models/ cannot clash with folders of theirs. Each public
# header is a line that includes the real one, from the source tree or from its installed copy.
set(MCSIM_PUBLIC_HEADERS mc/mc.hpp mc/curand.hpp mc/seeding.hpp mc/campaign.hpp mc/cli.hpp models/models.hpp)
function(mcsim_public_headers target)
  foreach(header IN LISTS MCSIM_PUBLIC_HEADERS)
    cmake_path(GET header FILENAME name)
    file(CONFIGURE OUTPUT include/mc/${name} CONTENT "#include \"${PROJECT_SOURCE_DIR}/${header}\"\n")
    file(CONFIGURE OUTPUT to_install/mc/${name} CONTENT "#include \"../mcsim/${header}\"\n")
  endforeach()
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_options(${target} INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  target_compile_features(${target} INTERFACE cxx_std_20)
endfunction()
