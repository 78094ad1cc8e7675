# What the library's code needs of a compiler, in each one's dialect.

# Every fused multiply-add is explicit, so that all targets give the same bits.
if(NOT MSVC)
  set(respool_arithmetic_flags -ffp-contract=off -fno-math-errno)
  set(respool_no_exceptions_flags -fno-exceptions -fno-rtti)
else()
  # MSVC contracts under /fp:precise only before its 2022 release. clang-cl always does.
  set(respool_arithmetic_flags /fp:precise $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
  set(respool_no_exceptions_flags /GR-)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC" AND MSVC_VERSION LESS 1930)
    message(FATAL_ERROR "respool needs Visual Studio 2022 or later, which does not contract floats.")
  endif()
endif()

set(respool_core_flags "")
set(respool_kernel_flags "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Left to itself, GCC moves address arithmetic into the vector registers that the loops need,
  # and loads whole tables before a loop, only to spill them.
  list(APPEND respool_kernel_flags -fno-tree-slp-vectorize -fno-tree-pre)
  # Copies of loops and functions cost a fifth of the size and the build time. The loops that
  # matter are vectorised and specialised by hand.
  set(respool_size_flags -fno-split-loops -fno-ipa-cp-clone -fno-split-paths
    -fno-version-loops-for-strides -falign-functions=1)
  set(respool_core_flags ${respool_size_flags} -fno-peel-loops)
  list(APPEND respool_kernel_flags ${respool_size_flags} -fno-tree-loop-vectorize -fno-unswitch-loops)
  # Few CPUs stop at SSE4, so its kernels give up a little speed for a smaller library.
  set(respool_kernel_flags_sse4 -fno-thread-jumps -falign-jumps=1 -falign-loops=1)
  if("sse4" IN_LIST respool_possible_targets)
    list(APPEND respool_kernel_flags -mno-stv)
    if(WIN32)
      # GCC aligns Windows' stack to only 16 bytes, but spills wider vectors as if it were more.
      list(APPEND respool_kernel_flags -Wa,-muse-unaligned-vector-move)
    endif()
  endif()
endif()
if("wasm" IN_LIST respool_possible_targets)
  list(APPEND respool_kernel_flags -msimd128)
endif()
