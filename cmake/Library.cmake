# The library: respool::respool.
find_package(hwy 1.2 CONFIG REQUIRED)

add_library(respool)
add_library(respool::respool ALIAS respool)
include(${CMAKE_CURRENT_LIST_DIR}/Sources.cmake)
target_sources(respool PRIVATE bindings/c/operator.cpp bindings/c/respool.cpp)

target_include_directories(respool
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(respool PUBLIC cxx_std_20)
target_compile_definitions(respool PRIVATE RESPOOL_VERSION="${PROJECT_VERSION}")
# Every fused multiply-add is explicit, so that all targets give the same bits.
target_compile_options(respool PRIVATE -ffp-contract=off -fno-math-errno)
target_link_libraries(respool PRIVATE hwy::hwy)
set_target_properties(respool PROPERTIES
  CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  POSITION_INDEPENDENT_CODE ON)
respool_set_warnings(respool)

if(NOT BUILD_SHARED_LIBS)
  target_compile_definitions(respool PUBLIC RESPOOL_STATIC)
endif()

if(RESPOOL_WITH_TBB)
  find_package(TBB CONFIG REQUIRED)
  target_link_libraries(respool PRIVATE TBB::tbb)
  set_property(SOURCE dispatch/threads.cpp APPEND PROPERTY COMPILE_DEFINITIONS RESPOOL_WITH_TBB)
else()
  target_compile_options(respool PRIVATE -fno-exceptions -fno-rtti)
endif()
