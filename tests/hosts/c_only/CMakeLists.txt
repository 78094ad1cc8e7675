# A host that knows no C++.
cmake_minimum_required(VERSION 3.21)
project(c_only_host LANGUAGES C)

if(RESPOOL_SOURCE)
  add_subdirectory(${RESPOOL_SOURCE} respool)
else()
  find_package(respool 0.1 REQUIRED)
endif()
if(DEFINED BUILD_SHARED_LIBS)
  message(FATAL_ERROR "respool has set BUILD_SHARED_LIBS for its host.")
endif()

add_executable(host ../../../examples/consumer/one_call.c)
target_link_libraries(host PRIVATE respool::c)
