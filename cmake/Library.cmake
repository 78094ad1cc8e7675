# The library: respool::respool, and respool::c for hosts that use only the C interface.

# A host that adds this folder to its own build may bring its own Highway and oneTBB.
set(RESPOOL_DEPENDENCIES "")
if(RESPOOL_HIGHWAY_HEADERS_ONLY)
  find_path(RESPOOL_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
  set(respool_highway respool::highway_headers)
  add_library(${respool_highway} INTERFACE IMPORTED)
  target_include_directories(${respool_highway} INTERFACE ${RESPOOL_HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(${respool_highway} INTERFACE HWY_HEADER_ONLY)
else()
  if(NOT TARGET hwy::hwy)
    find_package(hwy 1.2 CONFIG REQUIRED)
  endif()
  set(respool_highway hwy::hwy)
  list(APPEND RESPOOL_DEPENDENCIES hwy::hwy)
endif()
if(RESPOOL_WITH_TBB)
  if(NOT TARGET TBB::tbb)
    find_package(TBB 2021 CONFIG REQUIRED)
  endif()
  list(APPEND RESPOOL_DEPENDENCIES TBB::tbb)
endif()

# Where an installed binary finds the libraries beside it.
if(APPLE)
  set(RESPOOL_OWN_FOLDER @loader_path)
else()
  set(RESPOOL_OWN_FOLDER $ORIGIN)
endif()

# It changes only if the C interface breaks. It also starts the file's own version, so that
# installing never replaces the file that an older SONAME links to.
set(soversion 1)

add_library(respool)
add_library(respool::respool ALIAS respool)
include(${CMAKE_CURRENT_LIST_DIR}/Sources.cmake)

target_include_directories(respool
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(respool PUBLIC cxx_std_20)
target_compile_definitions(respool PRIVATE RESPOOL_VERSION="${PROJECT_VERSION}")
target_compile_options(respool PRIVATE ${respool_arithmetic_flags} ${respool_core_flags})
target_link_libraries(respool PRIVATE "$<BUILD_INTERFACE:${respool_highway};${RESPOOL_DEPENDENCIES}>")
set_target_properties(respool PROPERTIES
  DEFINE_SYMBOL RESPOOL_EXPORTS
  CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  POSITION_INDEPENDENT_CODE ON
  VERSION ${soversion}.${PROJECT_VERSION}
  SOVERSION ${soversion})
respool_set_warnings(respool)

if(NOT BUILD_SHARED_LIBS)
  target_compile_definitions(respool PUBLIC RESPOOL_STATIC)
elseif(NOT APPLE AND NOT WIN32)
  include(${CMAKE_CURRENT_LIST_DIR}/Exports.cmake)
  set(version_script ${PROJECT_BINARY_DIR}/respool.map)
  respool_write_version_script(${PROJECT_SOURCE_DIR}/include/respool ${soversion} ${version_script})
  target_link_options(respool PRIVATE LINKER:--version-script=${version_script})
  set_property(TARGET respool APPEND PROPERTY LINK_DEPENDS ${version_script})
endif()

if(RESPOOL_WITH_TBB)
  set(threads_source dispatch/run/threads.cpp)
  set_property(SOURCE ${threads_source} APPEND PROPERTY COMPILE_DEFINITIONS RESPOOL_WITH_TBB)
  # The thread sanitizer would see oneTBB's templates share tasks, but not its binary order them.
  # So the file that holds those templates goes unwatched, and declares what oneTBB guarantees.
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,-]*thread")
    set_property(SOURCE ${threads_source} APPEND PROPERTY COMPILE_OPTIONS
      -fno-sanitize=thread -DRESPOOL_THREAD_SANITIZER)
  endif()
else()
  target_compile_options(respool PRIVATE ${respool_no_exceptions_flags})
endif()

# The same library, without the demand for C++20.
add_library(respool_c INTERFACE)
add_library(respool::c ALIAS respool_c)
set_target_properties(respool_c PROPERTIES EXPORT_NAME c)
target_include_directories(respool_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(respool_c INTERFACE $<LINK_ONLY:respool>)
if(NOT BUILD_SHARED_LIBS)
  target_compile_definitions(respool_c INTERFACE RESPOOL_STATIC)
endif()
