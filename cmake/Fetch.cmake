# Takes the packages that the system lacks from conda-forge, into .deps/. The presets ask for this;
# a plain CMake build downloads nothing.

# respool_provide(<name> <find_package arguments>... FROM <tools/conda arguments>...)
function(respool_provide name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FROM)
  set(prefix ${PROJECT_SOURCE_DIR}/.deps/${CMAKE_SYSTEM_PROCESSOR}/${name})
  if(NOT EXISTS ${prefix})
    find_package(${name} ${arg_UNPARSED_ARGUMENTS} QUIET)
    if(${name}_FOUND)
      return()
    endif()
  endif()
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/conda ${prefix} ${arg_FROM}
                  COMMAND_ERROR_IS_FATAL ANY)
  set(CMAKE_PREFIX_PATH ${CMAKE_PREFIX_PATH} ${prefix} PARENT_SCOPE)
endfunction()

# An installation carries these two, so they come without conda-forge's C++ runtime and must load
# with the system's. A oneTBB after 2022.1 needs a newer one than Debian 12 has.
if(CMAKE_CROSSCOMPILING)
  set(platform --platform linux-${CMAKE_SYSTEM_PROCESSOR})
endif()
respool_provide(hwy 1.2 CONFIG FROM ${platform} --no-deps libhwy)
if(RESPOOL_WITH_TBB)
  respool_provide(TBB CONFIG FROM ${platform} --no-deps tbb=2022.1 tbb-devel=2022.1)
endif()

if(RESPOOL_BUILD_TESTS OR RESPOOL_BUILD_BENCHMARKS)
  respool_provide(nlohmann_json CONFIG FROM nlohmann_json)
endif()
if(RESPOOL_BUILD_TESTS)
  respool_provide(GTest CONFIG FROM ${platform} gtest)
endif()
if(RESPOOL_BUILD_BENCHMARKS)
  respool_provide(benchmark CONFIG FROM ${platform} benchmark)
endif()
if(RESPOOL_BUILD_EXAMPLES)
  respool_provide(PNG 1.6 FROM ${platform} libpng zlib)
  respool_provide(JPEG FROM ${platform} libjpeg-turbo)
endif()
