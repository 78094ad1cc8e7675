find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Threads REQUIRED)
add_subdirectory(${PROJECT_SOURCE_DIR}/bench/workloads ${PROJECT_BINARY_DIR}/workloads)

# The oracle, the case generator and guarded memory. Contraction would let a compiler change the
# seeded cases.
add_library(respool_test_support STATIC
  oracle/oracle.cpp oracle/pool.cpp oracle/pool_axes.cpp oracle/rational.cpp oracle/resize.cpp
  oracle/resize_axes.cpp oracle/resize_libraries.cpp oracle/resize_library_results.cpp
  oracle/resize_windows.cpp oracle/tensor.cpp
  oracle/unpool.cpp oracle/grid_sample.cpp oracle/roi_align.cpp oracle/labels.cpp oracle/frame.cpp
  support/built.cpp support/c_call.cpp support/case.cpp support/generate.cpp support/guarded.cpp support/judge.cpp
  support/random_data.cpp support/random_pool.cpp support/random_resize.cpp support/random_sampling.cpp
  support/frames.cpp support/random_labels.cpp
  support/random_strides.cpp support/stage.cpp support/sweep.cpp support/system.cpp)
target_include_directories(respool_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(respool_test_support PUBLIC -ffp-contract=off PRIVATE -O1)
target_link_libraries(respool_test_support PUBLIC respool::respool)
respool_set_warnings(respool_test_support)
# Only this file knows what the build has, so the tests' other objects serve every build.
list(JOIN respool_operators , operators)
list(JOIN respool_types , types)
set_property(SOURCE support/built.cpp PROPERTY COMPILE_DEFINITIONS
  RESPOOL_TESTED_OPERATORS="${operators}" RESPOOL_TESTED_TYPES="${types}")

# The suites spend their time in the code above, and compile three times faster unoptimised.
add_library(respool_test_suite STATIC suite.cpp)
target_compile_options(respool_test_suite PUBLIC -O0)
target_link_libraries(respool_test_suite PUBLIC respool_test_support GTest::gtest GTest::gtest_main)
respool_set_warnings(respool_test_suite)

add_executable(respool_tests
  accuracy_test.cpp c_interface_test.cpp cases_test.cpp degenerate_test.cpp errors_test.cpp
  extremes_test.cpp float_state_test.cpp frames_test.cpp labels_test.cpp large_test.cpp
  nearest_test.cpp norms_test.cpp overlap_test.cpp plan_test.cpp
  portable_test.cpp preprocessing_test.cpp property_test.cpp regression_test.cpp sampling_test.cpp
  unpool_test.cpp workloads_test.cpp)
target_compile_definitions(respool_tests PRIVATE
  RESPOOL_CASES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/data/cases.json")
target_link_libraries(respool_tests PRIVATE
  respool_test_suite respool_workloads nlohmann_json::nlohmann_json Threads::Threads)
respool_set_warnings(respool_tests)

# Apart from the rest, because each test needs a process that has not called respool yet.
if(RESPOOL_WITH_TBB AND NOT WIN32 AND "pool" IN_LIST respool_operators AND "float32" IN_LIST respool_types)
  add_executable(respool_guest_tests guest_threads_test.cpp)
  target_link_libraries(respool_guest_tests PRIVATE respool_test_suite ${RESPOOL_DEPENDENCIES})
  respool_set_warnings(respool_guest_tests)
  add_test(NAME guest COMMAND respool_guest_tests)
endif()

# In parts, for a parallel ctest.
add_test(NAME properties COMMAND respool_tests --gtest_filter=Property.*)
if(respool_is_partial)
  # These suites range over all operators and types, and know what a build leaves out. The others
  # take some for granted.
  add_test(NAME contract COMMAND respool_tests
    --gtest_filter=CInterface.*:Degenerate.*:Rows.*:Vectorized.*:Threads.ManyPlan*)
  return()
endif()
add_test(NAME sweeps COMMAND respool_tests --gtest_filter=Nearest.*:Rows.*:Accuracy.*)
add_test(NAME extremes COMMAND respool_tests --gtest_filter=Extremes.*)
add_test(NAME contract COMMAND respool_tests
  --gtest_filter=-Property.*:Nearest.*:Rows.*:Accuracy.*:Extremes.*)

add_executable(respool_bits bits.cpp)
target_link_libraries(respool_bits PRIVATE respool_test_support)
respool_set_warnings(respool_bits)

# The rest replace a shared library's allocator, fork, or link its objects beside it.
if(WIN32)
  return()
endif()

# Apart from the rest, because replacing operator new blinds the sanitizers to some misuse.
add_executable(respool_allocation_tests allocation_test.cpp support/heap.cpp)
target_link_libraries(respool_allocation_tests PRIVATE respool_test_suite)
respool_set_warnings(respool_allocation_tests)
add_test(NAME allocation COMMAND respool_allocation_tests)

# These reach inside the library, so they link its objects.
add_executable(respool_planning_tests
  planning/any_tuning_test.cpp planning/choices_test.cpp planning/growth_test.cpp
  planning/frames_and_labels_test.cpp
  planning/layers.cpp planning/norms_test.cpp planning/planned.cpp planning/route_test.cpp planning/tiling_test.cpp
  ${respool_objects})
target_compile_definitions(respool_planning_tests PRIVATE
  RESPOOL_PASSES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/data/passes.json")
target_link_libraries(respool_planning_tests PRIVATE
  respool_test_suite respool_workloads nlohmann_json::nlohmann_json ${RESPOOL_DEPENDENCIES})
respool_set_warnings(respool_planning_tests)
add_test(NAME planning COMMAND respool_planning_tests)

if(RESPOOL_BUILD_FUZZER)
  add_executable(respool_fuzz fuzz/decode.cpp fuzz/fuzz.cpp)
  target_link_libraries(respool_fuzz PRIVATE respool_test_support)
  target_link_options(respool_fuzz PRIVATE -fsanitize=fuzzer)
  respool_set_warnings(respool_fuzz)
  # Coverage of the oracle guides nothing, and tracing its loops would take most of the time.
  target_compile_options(respool_test_support PUBLIC -fno-sanitize=fuzzer-no-link)
endif()
