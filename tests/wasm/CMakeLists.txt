# WebAssembly's C++ library has no exceptions, which the oracle needs. So a native test sends its
# cases to a guest program under node, and judges what comes back.
add_executable(respool_wasm_guest guest.cpp)
target_include_directories(respool_wasm_guest PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(respool_wasm_guest PRIVATE respool::respool)
respool_set_warnings(respool_wasm_guest)

if(RESPOOL_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_executable(respool_wasm_tests guest_test.cpp)
  target_link_libraries(respool_wasm_tests PRIVATE respool_test_suite)
  respool_set_warnings(respool_wasm_tests)
endif()
