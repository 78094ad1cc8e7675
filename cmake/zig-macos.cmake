# Cross-compiles for macOS on Arm with the `zig` on PATH.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos)
set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-22)
