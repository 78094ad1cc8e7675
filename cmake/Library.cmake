# The library: respool::respool, and respool::c for hosts that use only the C interface.

# Where an installed binary finds the libraries beside it.
if(APPLE)
  set(RESPOOL_OWN_FOLDER @loader_path)
else()
  set(RESPOOL_OWN_FOLDER $ORIGIN)
endif()

# It changes only if the C interface breaks. It also starts the file's own version, so that
# installing never replaces the file that an older SONAME links to.
set(soversion 2)

add_library(respool)
add_library(respool::respool ALIAS respool)
include(${CMAKE_CURRENT_LIST_DIR}/Sources.cmake)

target_include_directories(respool PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(respool PUBLIC cxx_std_20)
target_link_libraries(respool PRIVATE "$<BUILD_INTERFACE:${RESPOOL_DEPENDENCIES}>")
set_target_properties(respool PROPERTIES
  DEFINE_SYMBOL RESPOOL_EXPORTS
  VERSION ${soversion}.${PROJECT_VERSION}
  SOVERSION ${soversion})

# The C++ runtime: what the C++ compiler adds to a link line, and the C compiler does not.
set(respool_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM respool_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})

if(NOT BUILD_SHARED_LIBS)
  target_compile_definitions(respool PUBLIC RESPOOL_STATIC)
  # A project that has not enabled C++ links with the C compiler.
  foreach(library IN LISTS respool_runtime)
    target_link_libraries(respool INTERFACE $<$<NOT:$<LINK_LANGUAGE:CXX>>:${library}>)
  endforeach()
elseif(NOT APPLE AND NOT WIN32)
  include(${CMAKE_CURRENT_LIST_DIR}/Exports.cmake)
  set(version_script ${PROJECT_BINARY_DIR}/respool.map)
  respool_write_version_script(${PROJECT_SOURCE_DIR}/include/respool ${soversion} ${version_script})
  target_link_options(respool PRIVATE LINKER:--version-script=${version_script} LINKER:--gc-sections)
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
