# Cross-compiles for WebAssembly with Debian's Clang and wasi-libc.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
# Clang would rather hear "wasip1", but Debian's folders have the older name.
set(CMAKE_CXX_FLAGS_INIT "-fno-exceptions -Wno-deprecated")
# The default of 64 KB is too little to plan with.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-z,stack-size=1048576)
