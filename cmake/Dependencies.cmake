# Finds Highway and oneTBB. A host that adds this folder to its own build may bring either.

# The vector kernels need Highway's headers, and nothing needs its library. An installed Highway's
# target is hwy::hwy, but that of its source tree is hwy.
if(RESPOOL_HIGHWAY_INCLUDE_DIR)
  set(respool_highway_headers ${RESPOOL_HIGHWAY_INCLUDE_DIR})
elseif(TARGET hwy::hwy)
  set(respool_highway_headers $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
elseif(TARGET hwy)
  set(respool_highway_headers $<TARGET_PROPERTY:hwy,INTERFACE_INCLUDE_DIRECTORIES>)
elseif(EXISTS ${PROJECT_SOURCE_DIR}/third_party/highway)
  # The archive of `./run dist` carries them.
  set(respool_highway_headers ${PROJECT_SOURCE_DIR}/third_party/highway)
elseif(respool_targets)
  find_path(RESPOOL_HIGHWAY_INCLUDE_DIR hwy/highway.h DOC "The folder that holds hwy/highway.h")
  if(NOT RESPOOL_HIGHWAY_INCLUDE_DIR)
    message(FATAL_ERROR "respool needs the headers of Highway 1.2 or later. Install them, set "
                        "RESPOOL_HIGHWAY_INCLUDE_DIR to the folder that holds hwy/highway.h, or "
                        "build from the archive of `./run dist`, which carries them.")
  endif()
  set(respool_highway_headers ${RESPOOL_HIGHWAY_INCLUDE_DIR})
endif()

# A missing oneTBB is an error only if it was asked for. The option then stays in the cache, so this
# search and its message are not repeated.
if(NOT DEFINED RESPOOL_WITH_TBB AND NOT TARGET TBB::tbb)
  find_package(TBB 2021 CONFIG QUIET)
  if(NOT TBB_FOUND)
    message(STATUS "respool found no oneTBB, so plans will run on the calling thread or the host's "
                   "threads. To change that, install it and set RESPOOL_WITH_TBB=ON.")
  endif()
endif()
if(TARGET TBB::tbb)
  set(has_tbb ON)
else()
  set(has_tbb OFF)
endif()
option(RESPOOL_WITH_TBB "Run plans on oneTBB threads" ${has_tbb})

# The libraries that respool links.
set(RESPOOL_DEPENDENCIES "")
if(RESPOOL_WITH_TBB)
  if(NOT TARGET TBB::tbb)
    find_package(TBB 2021 CONFIG REQUIRED)
  endif()
  list(APPEND RESPOOL_DEPENDENCIES TBB::tbb)
endif()
