# The entrants that have no Python package: the floor and oneDNN. `run` builds this project.
cmake_minimum_required(VERSION 3.21)
project(respool_race LANGUAGES C CXX)

include(../../cmake/Warnings.cmake)
add_subdirectory(../floor floor)
find_path(DNNL_HEADERS dnnl.hpp REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)

add_library(race_native MODULE native.cpp)
target_include_directories(race_native SYSTEM PRIVATE ${DNNL_HEADERS})
target_link_libraries(race_native PRIVATE respool_floor ${DNNL_LIBRARY})
respool_set_warnings(race_native)
