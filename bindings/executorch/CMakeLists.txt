# respool's kernels for ExecuTorch. This is a project of its own, which an application adds with
# add_subdirectory, because it builds respool with only what those kernels need.
cmake_minimum_required(VERSION 3.21)
project(respool_executorch LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(executorch 1.6 CONFIG REQUIRED)
foreach(library executorch executorch_threadpool)
  find_library(RESPOOL_LIBRARY_${library} ${library}
    PATHS ${EXECUTORCH_RUNTIME_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
endforeach()

if(NOT TARGET respool::respool)
  set(BUILD_SHARED_LIBS OFF)
  set(RESPOOL_WITH_TBB OFF)
  if(NOT RESPOOL_OPERATORS)
    set(RESPOOL_OPERATORS resize pool sample)
  endif()
  if(NOT RESPOOL_TYPES)
    set(RESPOOL_TYPES float32 float16)
  endif()
  add_subdirectory(../.. respool EXCLUDE_FROM_ALL)
endif()

# What an application links. Nothing refers to the kernels, which register themselves, so a linker
# would leave them out of an archive. It keeps objects.
add_library(respool_executorch_kernels OBJECT
  kernel.cpp operators.cpp registration.cpp tensors.cpp)
add_library(respool::executorch ALIAS respool_executorch_kernels)
target_include_directories(respool_executorch_kernels PRIVATE ..)
target_include_directories(respool_executorch_kernels SYSTEM PUBLIC ${EXECUTORCH_INCLUDE_DIRS})
target_compile_definitions(respool_executorch_kernels PUBLIC ${EXECUTORCH_COMPILE_DEFINITIONS})
target_link_libraries(respool_executorch_kernels
  PUBLIC ${RESPOOL_LIBRARY_executorch} ${RESPOOL_LIBRARY_executorch_threadpool}
  PRIVATE respool::respool)
set_target_properties(respool_executorch_kernels PROPERTIES
  CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  POSITION_INDEPENDENT_CODE ON)
respool_set_warnings(respool_executorch_kernels)

# What a running process loads. The registry points into it, so it must never be unloaded.
add_library(respool_executorch MODULE)
target_link_libraries(respool_executorch PRIVATE respool::executorch)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(respool_executorch PRIVATE LINKER:-z,nodelete,--exclude-libs,ALL)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(respool_executorch PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
