# The benchmark's rows as operators and layouts. The tests link this too.
find_package(nlohmann_json 3 CONFIG REQUIRED)

add_library(respool_workloads STATIC workload.cpp)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH bench_folder)
target_include_directories(respool_workloads PUBLIC ${bench_folder})
target_compile_definitions(respool_workloads PRIVATE RESPOOL_BENCH_FOLDER="${bench_folder}")
# Reading two small files needs no optimiser, which would triple the time to compile the parser.
target_compile_options(respool_workloads PRIVATE -O0)
target_link_libraries(respool_workloads PUBLIC respool::respool PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(respool_workloads PROPERTIES POSITION_INDEPENDENT_CODE ON)
respool_set_warnings(respool_workloads)
