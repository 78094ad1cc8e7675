# The extension respool._core. The install component `python` is the native part of the wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_path(RESPOOL_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

add_custom_command(OUTPUT docs.hpp
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cmake/embed_docs.py
          ${CMAKE_CURRENT_SOURCE_DIR}/respool/_core.pyi docs.hpp
  DEPENDS cmake/embed_docs.py respool/_core.pyi)
add_custom_target(respool_python_docs DEPENDS docs.hpp)

nanobind_add_module(respool_python NB_DOMAIN respool NOMINSIZE NB_SUPPRESS_WARNINGS
  src/bound_plan.cpp
  src/dlpack.cpp
  src/host_threads.cpp
  src/keyword.cpp
  src/layout.cpp
  src/module.cpp
  src/numpy.cpp
  src/request.cpp
  src/torch.cpp)
add_dependencies(respool_python respool_python_docs)
set_target_properties(respool_python PROPERTIES OUTPUT_NAME _core)
target_include_directories(respool_python PRIVATE ..)
target_include_directories(respool_python SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${RESPOOL_DLPACK_INCLUDE_DIR})
target_link_libraries(respool_python PRIVATE respool::respool Python::NumPy)
respool_set_warnings(respool_python)

# A conda interpreter finds its own, newer C++ runtime by its RPATH, which the loader ignores for a
# library that has a RUNPATH. The system's runtime would then load first, and PyTorch would fail to
# import after respool. So these take an RPATH, which adds to the interpreter's.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(respool_python PRIVATE LINKER:--disable-new-dtags)
  if(BUILD_SHARED_LIBS)
    target_link_options(respool PRIVATE LINKER:--disable-new-dtags)
  endif()
endif()

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS respool_python LIBRARY DESTINATION respool ${in_wheel})
if(BUILD_SHARED_LIBS)
  install(TARGETS respool LIBRARY DESTINATION respool ${in_wheel})
endif()

if(RESPOOL_BUNDLE_DEPENDENCIES)
  include(cmake/Bundle.cmake)
endif()
