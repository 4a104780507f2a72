# run.py runs all of these.
add_library(bench_table OBJECT table.cpp)
mcsim_own_flags(bench_table)

function(mcsim_benchmark name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${name} PRIVATE mcsim::mcsim bench_table)
  mcsim_own_flags(${name})
endfunction()

mcsim_benchmark(bench_cpu cpu_main.cpp cpu_loops.cpp)
set_source_files_properties(cpu_loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")

find_library(MCSIM_QUANTLIB QuantLib)
if(MCSIM_QUANTLIB)
  mcsim_benchmark(bench_quantlib quantlib_main.cpp)
  target_link_libraries(bench_quantlib PRIVATE ${MCSIM_QUANTLIB})
endif()

# nvcc 12.0 would ignore some of their designated initialisers.
if(MCSIM_HAS_CUDA AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.1)
  foreach(variant precise fast)
    add_library(textbook_${variant} OBJECT gpu/textbook.cu)
    target_compile_definitions(textbook_${variant} PRIVATE TEXTBOOK=textbook_${variant})
    mcsim_own_flags(textbook_${variant})
  endforeach()
  target_sources(textbook_fast PRIVATE gpu/textbook_chains.cu gpu/textbook_examples.cu gpu/textbook_options.cu)
  target_compile_options(textbook_fast PRIVATE -use_fast_math)
  mcsim_benchmark(bench_gpu gpu/gpu_main.cpp gpu/gpu_answer.cu gpu/gpu_chains.cu gpu/gpu_examples.cu gpu/gpu_options.cu
                            gpu/gpu_rates.cu gpu/gpu_states.cu)
  target_link_libraries(bench_gpu PRIVATE textbook_precise textbook_fast)
endif()
