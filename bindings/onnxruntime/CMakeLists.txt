# The ONNX Runtime plugin. The host hands it a table of functions, so it needs only the headers.
find_path(RESPOOL_ONNXRUNTIME_INCLUDE_DIR onnxruntime_ep_c_api.h
  PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)

add_library(respool_onnxruntime MODULE
  claims.cpp computation.cpp fusion.cpp kernel.cpp labels.cpp neighbours.cpp node.cpp provider.cpp
  quantized.cpp shapes.cpp specification.cpp stock.cpp)
target_include_directories(respool_onnxruntime PRIVATE ..)
target_include_directories(respool_onnxruntime SYSTEM PRIVATE ${RESPOOL_ONNXRUNTIME_INCLUDE_DIR})
target_link_libraries(respool_onnxruntime PRIVATE respool::respool)
if(NOT APPLE AND NOT WIN32)
  target_link_options(respool_onnxruntime PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
set_target_properties(respool_onnxruntime PROPERTIES
  CXX_EXTENSIONS OFF
  INSTALL_RPATH ${RESPOOL_OWN_FOLDER}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
respool_set_warnings(respool_onnxruntime)

if(RESPOOL_BUILD_PYTHON)
  install(TARGETS respool_onnxruntime LIBRARY DESTINATION respool COMPONENT python EXCLUDE_FROM_ALL)
endif()
include(GNUInstallDirs)
install(TARGETS respool_onnxruntime LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
