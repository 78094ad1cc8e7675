find_package(benchmark CONFIG REQUIRED)

if(NOT TARGET respool_workloads)
  add_subdirectory(workloads)
endif()
add_subdirectory(floor)

add_executable(respool_bench
  layer.cpp main.cpp narrower.cpp needed_input.cpp options.cpp preprocess.cpp report.cpp suites.cpp
  sweep.cpp timing.cpp)
target_link_libraries(respool_bench PRIVATE respool_workloads respool_floor benchmark::benchmark)
respool_set_warnings(respool_bench)
