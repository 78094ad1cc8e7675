# Sets respool_architecture, and respool_targets to the vector targets that this build compiles.

# The compiler is asked, since CMAKE_SYSTEM_PROCESSOR is empty or spelled freely in many toolchains.
function(respool_detect_architecture result)
  # Only compiling is needed, and a cross compiler may be unable to link a bare program.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(condition_x86-64 "(defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)")
  set(condition_arm64 "defined(__aarch64__) || defined(_M_ARM64)")
  set(condition_wasm "defined(__wasm__)")
  set(${result} unknown PARENT_SCOPE)
  foreach(architecture x86-64 arm64 wasm)
    set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/is_${architecture}.cpp)
    file(WRITE ${probe} "#if !(${condition_${architecture}})\n#error\n#endif\nextern int probe;\n")
    try_compile(respool_probe_compiles ${PROJECT_BINARY_DIR} ${probe})
    if(respool_probe_compiles)
      set(${result} ${architecture} PARENT_SCOPE)
      break()
    endif()
  endforeach()
endfunction()
respool_detect_architecture(respool_architecture)

set(possible "")
if(respool_architecture STREQUAL "x86-64")
  set(possible sse4 avx2)
  # Highway refuses AVX-512 on MSVC, which miscompiles it.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
    list(APPEND possible avx512 avx512vbmi)
  endif()
elseif(respool_architecture STREQUAL "arm64")
  set(possible neon)
elseif(respool_architecture STREQUAL "wasm")
  set(possible wasm)
endif()

set(allowed ${possible} scalar)
foreach(target IN LISTS RESPOOL_TARGETS)
  if(NOT target IN_LIST allowed)
    message(FATAL_ERROR "RESPOOL_TARGETS has ${target}, but with this compiler each entry must be "
                        "one of: ${allowed}")
  endif()
endforeach()

set(wanted ${RESPOOL_TARGETS})
# avx512vbmi shares most of avx512's kernels, and avx512 borrows AVX2's for narrow rows.
if("avx512vbmi" IN_LIST wanted)
  list(APPEND wanted avx512)
endif()
if("avx512" IN_LIST wanted)
  list(APPEND wanted avx2)
endif()
set(respool_targets "")
foreach(target IN LISTS possible)
  if(NOT wanted OR target IN_LIST wanted)
    list(APPEND respool_targets ${target})
  endif()
endforeach()

string(JOIN " " listing ${respool_targets} scalar)
message(STATUS "respool's targets: ${listing}")
if(NOT possible AND NOT wanted)
  message(WARNING
    "respool has no vector target for this compiler's architecture, so it will run only its much "
    "slower scalar code. It has targets for x86-64, 64-bit Arm and WebAssembly, one at a time: "
    "build each part of a universal binary by itself. RESPOOL_TARGETS=scalar ends this warning.")
endif()
