# A C program that takes the least that it needs from the archive of `./run dist`.
cmake_minimum_required(VERSION 3.21...3.25)
project(archive_host LANGUAGES C)

set(RESPOOL_OPERATORS resize)
set(RESPOOL_TYPES float32 uint8)
set(RESPOOL_TARGETS avx2)
include(FetchContent)
FetchContent_Declare(respool URL ${ARCHIVE})
FetchContent_MakeAvailable(respool)

add_executable(host host.c)
target_link_libraries(host PRIVATE respool::c)
target_link_options(host PRIVATE LINKER:--gc-sections)
