# `run` builds the first for Arm, and compiles the second for the machine that runs qemu.
add_library(respool_row_plans MODULE row_plans.cpp)
target_link_libraries(respool_row_plans PRIVATE respool_workloads)
respool_set_warnings(respool_row_plans)

add_library(respool_instruction_counter MODULE counter.cpp)
target_compile_features(respool_instruction_counter PRIVATE cxx_std_20)
respool_set_warnings(respool_instruction_counter)
