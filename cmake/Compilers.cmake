# What the library's code needs of a compiler, in each one's dialect.

set(respool_oldest_GNU 12)
set(respool_oldest_Clang 14)
# Visual Studio 2022 is the first that does not contract floats under /fp:precise.
set(respool_oldest_MSVC 19.30)
set(oldest ${respool_oldest_${CMAKE_CXX_COMPILER_ID}})
if(oldest AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
  message(FATAL_ERROR "respool needs ${CMAKE_CXX_COMPILER_ID} ${oldest} or later, but "
                      "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

# Arithmetic is IEEE's, and every fused multiply-add is explicit, so that all targets give the same
# bits. These options follow any that a host has set, and apply only to respool's folders. They are
# one group, since CMake would drop a single option that the host has also given.
if(MSVC)
  add_compile_options("SHELL:/fp:precise /bigobj" $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
  set(respool_no_exceptions_flags /GR-)
else()
  add_compile_options("SHELL:-fno-fast-math -ffp-contract=off -fno-math-errno")
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # After -Ofast, older releases still assume that subnormal numbers are flushed. Clang also warns
    # that one option overrides another, under a name that depends on the release.
    add_compile_options(-fdenormal-fp-math=ieee
      -Wno-unknown-warning-option -Wno-overriding-t-option -Wno-overriding-option)
  endif()
  set(respool_no_exceptions_flags -fno-exceptions -fno-rtti)
  # A library that is linked with -ffast-math, -funsafe-math-optimizations or -Ofast makes the whole
  # process flush subnormal numbers once it loads. Only a later level cancels -Ofast.
  add_link_options("SHELL:-fno-fast-math -fno-unsafe-math-optimizations -O3")
  # Unoptimised code calls even std::isnan, and the linker may hand it the host's copy, which fast
  # math has reduced to `false`. So in a host's build respool is always optimised.
  if(NOT PROJECT_IS_TOP_LEVEL)
    add_compile_options($<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-O2>)
  endif()
endif()

# The planner is optimised for size wherever the rest is optimised at all.
if(MSVC)
  set(respool_planner_flags $<$<CONFIG:Release,RelWithDebInfo>:/Os>)
elseif(PROJECT_IS_TOP_LEVEL)
  set(respool_planner_flags $<$<CONFIG:Release,RelWithDebInfo>:-Os>)
else()
  set(respool_planner_flags -Os)
endif()

# With a section for each function and table, a linker can drop those that a program never reaches.
set(respool_section_flags "")
if(NOT MSVC AND NOT WIN32)
  set(respool_section_flags -ffunction-sections -fdata-sections)
endif()

set(respool_core_flags "")
set(respool_kernel_flags "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  # MSVC cannot mark a function with its target, and would mix slow SSE encodings among AVX's.
  set(respool_kernel_flags_avx2 /arch:AVX2)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # -Ofast also lets GCC rewrite bytes that the code leaves alone, and another thread may own.
  add_compile_options(-fno-allow-store-data-races)
  # Left to itself, GCC moves address arithmetic into the vector registers that the loops need,
  # and loads whole tables before a loop, only to spill them.
  list(APPEND respool_kernel_flags -fno-tree-slp-vectorize -fno-tree-pre)
  # Copies of loops and functions cost a fifth of the size and the build time. The loops that
  # matter are vectorised and specialised by hand.
  set(respool_size_flags -fno-split-loops -fno-ipa-cp-clone -fno-split-paths
    -fno-version-loops-for-strides -falign-functions=1)
  # Jamming two turns of an outer loop would keep the scalar filters from being vectorised.
  set(respool_core_flags ${respool_size_flags} -fno-peel-loops -fno-loop-unroll-and-jam)
  # Where a fused multiply-add is a call to the C library, that call should be direct.
  list(APPEND respool_core_flags -fno-plt)
  list(APPEND respool_kernel_flags ${respool_size_flags} -fno-tree-loop-vectorize -fno-unswitch-loops)
  # For size, GCC would call even std::clamp rather than inline it.
  list(APPEND respool_planner_flags --param=max-inline-insns-size=12)
  # Few CPUs stop at SSE4, so its kernels give up a little speed for a smaller library.
  set(respool_kernel_flags_sse4 -fno-thread-jumps -falign-jumps=1 -falign-loops=1)
  if(respool_architecture STREQUAL "x86-64")
    list(APPEND respool_kernel_flags -mno-stv)
    # For size, GCC would copy and clear every struct with `rep`, which is slow to start.
    list(APPEND respool_planner_flags -mstringop-strategy=libcall)
    if(WIN32)
      # GCC aligns Windows' stack to only 16 bytes, but spills wider vectors as if it were more.
      list(APPEND respool_kernel_flags -Wa,-muse-unaligned-vector-move)
    endif()
  endif()
endif()
if(respool_architecture STREQUAL "wasm")
  list(APPEND respool_kernel_flags -msimd128)
endif()
