# Moving bytes as fast as the CPU allows. The race builds this too, so it does not use respool.
find_package(hwy 1.2 CONFIG REQUIRED)

add_library(respool_floor STATIC floor.cpp)
target_include_directories(respool_floor PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_features(respool_floor PUBLIC cxx_std_20)
# SSSE3 and the later kinds of AVX-512 add nothing to these loops but time to compile.
target_compile_definitions(respool_floor PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|(HWY_AVX3-1))")
target_link_libraries(respool_floor PUBLIC hwy::hwy)
set_target_properties(respool_floor PROPERTIES POSITION_INDEPENDENT_CODE ON)
respool_set_warnings(respool_floor)
