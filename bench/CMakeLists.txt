find_package(benchmark CONFIG REQUIRED)

if(NOT TARGET respool_workloads)
  add_subdirectory(workloads)
endif()
add_subdirectory(floor)

# omission.cpp reaches inside the library, so the program links the library's objects.
add_executable(respool_bench
  earnings.cpp layer.cpp main.cpp narrower.cpp needed_input.cpp omission.cpp options.cpp
  preprocess.cpp report.cpp sorts.cpp suites.cpp sweep.cpp timing.cpp workers.cpp
  ${respool_objects})
set_property(SOURCE omission.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(respool_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(respool_bench PRIVATE
  respool_workloads respool_floor benchmark::benchmark ${RESPOOL_DEPENDENCIES})
respool_set_warnings(respool_bench)
