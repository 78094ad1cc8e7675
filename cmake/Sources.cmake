# The sources of the core. The vector kernels are compiled once for each target.
target_sources(respool PRIVATE
  dispatch/axes.cpp
  dispatch/bind.cpp
  dispatch/costs.cpp
  dispatch/describe.cpp
  dispatch/execute.cpp
  dispatch/factors.cpp
  dispatch/job.cpp
  dispatch/loops.cpp
  dispatch/overlap.cpp
  dispatch/packing.cpp
  dispatch/plan.cpp
  dispatch/program.cpp
  dispatch/route.cpp
  dispatch/run.cpp
  dispatch/stage.cpp
  dispatch/targets.cpp
  dispatch/threads.cpp
  dispatch/tiling.cpp
  dispatch/unpool.cpp
  kernels/scalar/elements.cpp
  kernels/scalar/folds.cpp
  kernels/scalar/moves.cpp
  tables/checks.cpp
  tables/coordinates.cpp
  tables/errors.cpp
  tables/filters.cpp
  tables/fixed_point.cpp
  tables/fraction.cpp
  tables/names.cpp
  tables/pooling.cpp
  tables/problem.cpp
  tables/resize.cpp
  tables/resize_axes.cpp
  tables/windows.cpp)

set(respool_vector_sources
  argmax copy fixed_point kernel_set map pairs permute pool power reduce sliding stepped
  transpose weigh)
list(TRANSFORM respool_vector_sources REPLACE ".+" "kernels/vector/\\0.cpp")

set(respool_highway_sse4 HWY_SSE4)
set(respool_highway_avx2 HWY_AVX2)
set(respool_highway_avx512 HWY_AVX3)
set(respool_highway_avx512vbmi HWY_AVX3_DL)
set(respool_highway_neon HWY_NEON_WITHOUT_AES)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(respool_possible_targets sse4 avx2 avx512 avx512vbmi)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(respool_possible_targets neon)
endif()

foreach(target IN LISTS RESPOOL_TARGETS)
  if(NOT target IN_LIST respool_possible_targets)
    message(FATAL_ERROR "RESPOOL_TARGETS has ${target}, but on ${CMAKE_SYSTEM_PROCESSOR} "
                        "each entry must be one of: ${respool_possible_targets}")
  endif()
endforeach()

foreach(target IN LISTS respool_possible_targets)
  if(RESPOOL_TARGETS AND NOT target IN_LIST RESPOOL_TARGETS)
    continue()
  endif()
  # Highway marks each function with its target, so no -m flag reaches shared inline code.
  add_library(respool_${target} OBJECT ${respool_vector_sources})
  target_compile_definitions(respool_${target} PRIVATE
    RESPOOL_TARGET=${target} HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=${respool_highway_${target}})
  target_include_directories(respool_${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(respool_${target} PRIVATE cxx_std_20)
  target_compile_options(respool_${target} PRIVATE -ffp-contract=off -fno-exceptions -fno-rtti)
  target_link_libraries(respool_${target} PRIVATE hwy::hwy)
  set_target_properties(respool_${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON)
  respool_set_warnings(respool_${target})
  target_sources(respool PRIVATE $<TARGET_OBJECTS:respool_${target}>)
  string(TOUPPER ${target} upper)
  set_property(SOURCE dispatch/targets.cpp APPEND PROPERTY COMPILE_DEFINITIONS RESPOOL_HAS_${upper})
endforeach()
