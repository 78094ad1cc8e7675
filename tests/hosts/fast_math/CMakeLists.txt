# A host that turns on fast math for all its folders, and has Highway's source tree among them.
cmake_minimum_required(VERSION 3.21)
project(fast_math_host LANGUAGES CXX)

set(FAST_MATH -ffast-math CACHE STRING "The options that turn on fast math")
set(HIGHWAY "" CACHE PATH "The folder that holds hwy/highway.h")
option(FAST_MATH_COMES_LAST "Put the options after respool's own, where it cannot cancel them" OFF)

add_compile_options(${FAST_MATH})
add_link_options(${FAST_MATH})

# What Highway's own CMakeLists.txt defines, as far as respool reads it. There is no hwy::hwy.
add_library(hwy INTERFACE)
target_include_directories(hwy INTERFACE $<BUILD_INTERFACE:${HIGHWAY}> $<INSTALL_INTERFACE:include>)

add_subdirectory(../../.. respool)
if(FAST_MATH_COMES_LAST)
  target_compile_options(respool PRIVATE "SHELL:${FAST_MATH}")
endif()

add_executable(host host.cpp)
target_link_libraries(host PRIVATE respool::respool)
