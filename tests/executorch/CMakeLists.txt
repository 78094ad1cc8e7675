# An application, which adds the kernels as docs/executorch.md says.
cmake_minimum_required(VERSION 3.21)
project(respool_executorch_tests LANGUAGES CXX)

find_package(executorch CONFIG REQUIRED)
add_subdirectory(../../bindings/executorch kernels)
find_library(stock_kernels executorch_kernels_optimized
  PATHS ${EXECUTORCH_RUNTIME_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_executable(runner runner.cpp)
target_compile_features(runner PRIVATE cxx_std_20)
target_link_libraries(runner PRIVATE respool::executorch -Wl,--no-as-needed ${stock_kernels})
