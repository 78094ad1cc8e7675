find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Threads REQUIRED)

# The oracle, the case generator and guarded memory. Contraction would let a compiler change the
# seeded cases.
add_library(respool_test_support STATIC
  oracle/oracle.cpp oracle/pool.cpp oracle/pool_axes.cpp oracle/rational.cpp oracle/resize.cpp
  oracle/resize_axes.cpp oracle/resize_windows.cpp oracle/tensor.cpp oracle/unpool.cpp
  support/case.cpp support/generate.cpp support/guarded.cpp support/judge.cpp
  support/random_data.cpp support/random_pool.cpp support/random_resize.cpp
  support/random_strides.cpp support/stage.cpp)
target_include_directories(respool_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(respool_test_support PUBLIC -ffp-contract=off PRIVATE -O1)
target_link_libraries(respool_test_support PUBLIC respool::respool)
respool_set_warnings(respool_test_support)

# The suites spend their time in the code above, and compile three times faster unoptimised.
add_library(respool_test_suite STATIC suite.cpp)
target_compile_options(respool_test_suite PUBLIC -O0)
target_link_libraries(respool_test_suite PUBLIC respool_test_support GTest::gtest GTest::gtest_main)
respool_set_warnings(respool_test_suite)

add_executable(respool_tests cases_test.cpp property_test.cpp)
target_compile_definitions(respool_tests PRIVATE
  RESPOOL_CASES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/data/cases.json")
target_link_libraries(respool_tests PRIVATE
  respool_test_suite nlohmann_json::nlohmann_json Threads::Threads)
respool_set_warnings(respool_tests)
add_test(NAME respool_tests COMMAND respool_tests)

add_executable(respool_bits bits.cpp)
target_link_libraries(respool_bits PRIVATE respool_test_support)
respool_set_warnings(respool_bits)
