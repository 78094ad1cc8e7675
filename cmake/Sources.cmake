# The sources of the core, in three sorts that are compiled differently:
#   respool            what runs with a plan, and the loops that fill tables, for speed;
#   respool_planner    what only makes a plan, and the C interface, for size;
#   respool_TARGET     the families' vector kernels, once for each target.
# respool_objects lists all their objects, for programs that reach inside the library.

set(patterns bindings/c/*.cpp dispatch/*.cpp kernels/common/*.cpp)
foreach(folder common program run schedule ${respool_families})
  list(APPEND patterns dispatch/${folder}/*.cpp)
endforeach()
file(GLOB respool_core_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})

list(TRANSFORM respool_families REPLACE .+ kernels/\\0/*.cpp OUTPUT_VARIABLE patterns)
file(GLOB respool_vector_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
set(scalar_sources ${respool_vector_sources})
list(FILTER scalar_sources INCLUDE REGEX _scalar.cpp$)
list(FILTER respool_vector_sources EXCLUDE REGEX _scalar.cpp$)
list(APPEND respool_core_sources ${respool_tables} ${scalar_sources})

# The sample and unpool families have no passes, so their files in dispatch/ hold the tasks' loops.
set(quick_patterns
  "^kernels/" "^dispatch/(run|sample|unpool)/" "^dispatch/(overlap|program/tile).cpp"
  "^dispatch/(common/patches|filter/horizontal[a-z_]*).cpp"
  "^tables/(bins|curves|filters|fixed_point|float_guard|library_filters).cpp")
list(JOIN quick_patterns | quick)
set(quick_sources ${respool_core_sources})
list(FILTER quick_sources INCLUDE REGEX ${quick})
set(planner_sources ${respool_core_sources})
list(FILTER planner_sources EXCLUDE REGEX ${quick})

# A batch for each folder, so a file's private names need only differ from its neighbours'.
foreach(source IN LISTS respool_core_sources respool_vector_sources)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
endforeach()

# Compiles these sources into the library, as part of `target`.
function(respool_compile target)
  if(NOT target STREQUAL "respool")
    add_library(${target} OBJECT)
    target_sources(respool PRIVATE $<TARGET_OBJECTS:${target}>)
  endif()
  set(respool_objects ${respool_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
  target_sources(${target} PRIVATE ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE ${respool_parts_definitions})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE ${respool_section_flags})
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD_MODE GROUP
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON)
  respool_set_warnings(${target})
endfunction()

set(respool_objects "")
respool_compile(respool ${quick_sources})
target_compile_options(respool PRIVATE ${respool_core_flags})
respool_compile(respool_planner ${planner_sources})
target_compile_options(respool_planner PRIVATE
  ${respool_no_exceptions_flags} ${respool_core_flags} ${respool_planner_flags})

string(TOUPPER "${respool_targets}" definitions)
list(TRANSFORM definitions PREPEND RESPOOL_HAS_)
if(BUILD_SHARED_LIBS)
  list(APPEND definitions RESPOOL_EXPORTS)
else()
  list(APPEND definitions RESPOOL_STATIC)
endif()
target_compile_definitions(respool PRIVATE ${definitions})
target_compile_definitions(respool_planner PRIVATE ${definitions} RESPOOL_VERSION="${PROJECT_VERSION}")

# avx512vbmi adds only to the work on bytes, and a kernel's header says if it has a share in that.
set(respool_vbmi_sources "")
foreach(source IN LISTS respool_vector_sources)
  cmake_path(REPLACE_EXTENSION source hpp OUTPUT_VARIABLE header)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${header})
    file(STRINGS ${PROJECT_SOURCE_DIR}/${header} declared REGEX ^RESPOOL_VBMI_KERNELS)
    if(declared)
      list(APPEND respool_vbmi_sources ${source})
    endif()
  endif()
endforeach()

set(respool_highway_sse4 HWY_SSE4)
set(respool_highway_avx2 HWY_AVX2)
set(respool_highway_avx512 HWY_AVX3)
set(respool_highway_avx512vbmi HWY_AVX3_DL)
set(respool_highway_neon HWY_NEON_WITHOUT_AES)
set(respool_highway_wasm HWY_WASM)

foreach(target IN LISTS respool_targets)
  if(NOT target STREQUAL "avx512vbmi")
    respool_compile(respool_${target} ${respool_vector_sources})
  elseif(respool_vbmi_sources)
    respool_compile(respool_${target} ${respool_vbmi_sources})
  else()
    continue()
  endif()
  # Highway marks each function with its target, so no -m flag reaches shared inline code.
  target_compile_definitions(respool_${target} PRIVATE
    RESPOOL_TARGET=${target} HWY_BASELINE_TARGETS=${respool_highway_${target}})
  target_compile_options(respool_${target} PRIVATE
    ${respool_no_exceptions_flags} ${respool_kernel_flags} ${respool_kernel_flags_${target}})
  target_include_directories(respool_${target} SYSTEM PRIVATE ${respool_highway_headers})
endforeach()
