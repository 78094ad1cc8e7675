# The sources of the core. The vector kernels are compiled once for each target.
file(GLOB_RECURSE respool_core_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  bindings/c/*.cpp dispatch/*.cpp kernels/scalar/*.cpp tables/*.cpp)
list(APPEND respool_core_sources kernels/nan_watch.cpp)
target_sources(respool PRIVATE ${respool_core_sources})

# A batch for each folder, so a file's private names need only differ from its neighbours'.
set_target_properties(respool PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS respool_core_sources)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
endforeach()

file(GLOB respool_vector_sources CONFIGURE_DEPENDS kernels/vector/*.cpp)
# avx512vbmi adds only to the work on bytes. Its other kernels are those of avx512.
set(respool_vbmi_sources along_bytes.cpp kernel_set.cpp regroup.cpp shuffle.cpp turn_bytes.cpp
  weigh_bytes.cpp)
list(TRANSFORM respool_vbmi_sources PREPEND kernels/vector/)

set(respool_highway_sse4 HWY_SSE4)
set(respool_highway_avx2 HWY_AVX2)
set(respool_highway_avx512 HWY_AVX3)
set(respool_highway_avx512vbmi HWY_AVX3_DL)
set(respool_highway_neon HWY_NEON_WITHOUT_AES)
set(respool_highway_wasm HWY_WASM)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(respool_possible_targets sse4 avx2 avx512 avx512vbmi)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(respool_possible_targets neon)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^wasm" OR EMSCRIPTEN)
  set(respool_possible_targets wasm)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Compilers.cmake)

foreach(target IN LISTS RESPOOL_TARGETS)
  if(NOT target IN_LIST respool_possible_targets AND NOT target STREQUAL "scalar")
    message(FATAL_ERROR "RESPOOL_TARGETS has ${target}, but on ${CMAKE_SYSTEM_PROCESSOR} "
                        "each entry must be one of: ${respool_possible_targets};scalar")
  endif()
endforeach()

set(respool_compiled_targets "")
foreach(target IN LISTS respool_possible_targets)
  if(NOT RESPOOL_TARGETS OR target IN_LIST RESPOOL_TARGETS)
    list(APPEND respool_compiled_targets ${target})
    string(TOUPPER ${target} upper)
    set_property(SOURCE dispatch/targets.cpp APPEND PROPERTY COMPILE_DEFINITIONS RESPOOL_HAS_${upper})
  endif()
endforeach()
if("avx512vbmi" IN_LIST respool_compiled_targets AND NOT "avx512" IN_LIST respool_compiled_targets)
  list(APPEND respool_compiled_targets avx512)
endif()
# AVX-512 borrows AVX2's kernels for narrow rows.
if("avx512" IN_LIST respool_compiled_targets AND NOT "avx2" IN_LIST respool_compiled_targets)
  list(APPEND respool_compiled_targets avx2)
endif()

set(respool_vector_objects "")
foreach(target IN LISTS respool_compiled_targets)
  # Highway marks each function with its target, so no -m flag reaches shared inline code.
  if(target STREQUAL "avx512vbmi")
    add_library(respool_${target} OBJECT ${respool_vbmi_sources})
  else()
    add_library(respool_${target} OBJECT ${respool_vector_sources})
  endif()
  target_compile_definitions(respool_${target} PRIVATE
    RESPOOL_TARGET=${target} HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=${respool_highway_${target}})
  target_include_directories(respool_${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(respool_${target} PRIVATE cxx_std_20)
  target_compile_options(respool_${target} PRIVATE
    ${respool_arithmetic_flags} ${respool_no_exceptions_flags} ${respool_kernel_flags}
    ${respool_kernel_flags_${target}})
  target_link_libraries(respool_${target} PRIVATE ${respool_highway})
  set_target_properties(respool_${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON)
  respool_set_warnings(respool_${target})
  list(APPEND respool_vector_objects $<TARGET_OBJECTS:respool_${target}>)
endforeach()
target_sources(respool PRIVATE ${respool_vector_objects})
