# A project that uses respool. After `./run install PREFIX`:
#   cmake -S examples/consumer -B build/consumer -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build/consumer && ctest --test-dir build/consumer
cmake_minimum_required(VERSION 3.21)
project(respool_consumer LANGUAGES C CXX)

set(RESPOOL_SOURCE "" CACHE PATH "A checkout to build with this project, instead of an installation")
if(RESPOOL_SOURCE)
  add_subdirectory(${RESPOOL_SOURCE} respool)
else()
  find_package(respool 0.1 REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(one_call one_call.c)
set_target_properties(one_call PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(one_call PRIVATE respool::c)

add_executable(own_threads own_threads.cpp)
target_link_libraries(own_threads PRIVATE respool::respool Threads::Threads)

enable_testing()
add_test(NAME one_call COMMAND one_call)
add_test(NAME own_threads COMMAND own_threads)
