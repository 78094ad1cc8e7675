# Takes the packages that the system lacks from conda-forge, into .deps/. The presets ask for this;
# a plain CMake build downloads nothing.

# respool_provide(<package> [<version>] FROM <tools/conda arguments>...) looks for a CMake package.
# respool_provide(<name> HEADER <file> [<find_path options>...] [DECLARING <name>] FROM ...) looks
# for a header, and passes over one that is too old to declare that name.
function(respool_provide name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DECLARING" "HEADER;FROM")
  set(prefix ${PROJECT_SOURCE_DIR}/.deps/${CMAKE_SYSTEM_PROCESSOR}/${name})
  if(NOT EXISTS ${prefix})
    if(arg_HEADER)
      find_path(header_folder NAMES ${arg_HEADER} NO_CACHE)
      if(header_folder AND arg_DECLARING)
        list(GET arg_HEADER 0 header)
        file(STRINGS ${header_folder}/${header} declaration REGEX ${arg_DECLARING})
        if(NOT declaration)
          unset(header_folder)
        endif()
      endif()
    else()
      find_package(${name} ${arg_UNPARSED_ARGUMENTS} CONFIG QUIET)
    endif()
    if(header_folder OR ${name}_FOUND)
      return()
    endif()
  endif()
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/conda ${prefix} ${arg_FROM}
                  COMMAND_ERROR_IS_FATAL ANY)
  set(CMAKE_PREFIX_PATH ${CMAKE_PREFIX_PATH} ${prefix} PARENT_SCOPE)
endfunction()

# C++ libraries come without conda-forge's runtime, since the compiler links the system's. They are
# pinned where later builds need a newer one than Debian 12 has.
if(CMAKE_CROSSCOMPILING)
  set(platform --platform linux-${CMAKE_SYSTEM_PROCESSOR})
endif()
if(RESPOOL_BUILD_BENCHMARKS AND respool_architecture STREQUAL "arm64")
  # Only the benchmarks link Highway's library. Every Arm build of it needs a newer libgcc, so they
  # load the one that comes with it.
  respool_provide(hwy 1.2 FROM ${platform} libhwy)
  list(APPEND CMAKE_BUILD_RPATH ${PROJECT_SOURCE_DIR}/.deps/${CMAKE_SYSTEM_PROCESSOR}/hwy/lib)
elseif(RESPOOL_BUILD_BENCHMARKS)
  respool_provide(hwy 1.2 FROM --no-deps libhwy)
elseif(respool_targets)
  respool_provide(hwy HEADER hwy/base.h DECLARING HWY_VERSION_GE FROM --no-deps libhwy)
endif()
if(RESPOOL_WITH_TBB OR NOT DEFINED RESPOOL_WITH_TBB)
  respool_provide(TBB 2021 FROM ${platform} --no-deps tbb=2022.1 tbb-devel=2022.1)
endif()

if(RESPOOL_BUILD_TESTS OR RESPOOL_BUILD_BENCHMARKS)
  respool_provide(nlohmann_json FROM nlohmann_json)
endif()
if(RESPOOL_BUILD_TESTS)
  respool_provide(GTest FROM ${platform} --no-deps gtest=1.15)
endif()
if(RESPOOL_BUILD_BENCHMARKS)
  respool_provide(benchmark FROM ${platform} --no-deps benchmark=1.9.4)
endif()
if(RESPOOL_BUILD_EXAMPLES)
  respool_provide(GraphicsMagick HEADER GraphicsMagick/magick/api.h FROM ${platform} graphicsmagick)
endif()
if(RESPOOL_BUILD_PYTHON)
  # Its CMake package calls every release 0.6.
  respool_provide(dlpack HEADER dlpack/dlpack.h DECLARING DLPackExchangeAPIHeader
    FROM ${platform} --no-deps "dlpack>=1.3")
endif()
if(RESPOOL_BUILD_ONNXRUNTIME)
  respool_provide(onnxruntime
    HEADER onnxruntime_ep_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session
    FROM ${platform} --no-deps "onnxruntime-cpp ==1.24.2 *cpu*")
endif()
