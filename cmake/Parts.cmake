# Turns RESPOOL_OPERATORS and RESPOOL_TYPES into what the build compiles: respool_families,
# respool_tables, and the macros in respool_parts_definitions.

# Each group of operators has some families, which are folders of kernels/ and dispatch/, and some
# files of tables/. A new group also needs its line in tables/built_operators.hpp.
set(all_operators resize pool sample unpool labels yuv)
set(resize_families nearest filter)
set(resize_tables coordinates curves filters fixed_point libraries library_filters opencv pillow
  pytorch regions resize resize_axes resize_tables short_sums)
set(pool_families pool)
set(pool_tables pooling windows)
set(sample_families sample)
set(sample_tables bins sampling)
set(unpool_families unpool)
set(unpool_tables unpooling windows)
set(labels_families labels)
set(labels_tables labels)
set(yuv_families yuv)
set(yuv_tables frames)

set(all_types float32 float64 float16 bfloat16 uint8 int8 uint16 int16 uint32 int32 uint64 int64
  bool complex64 complex128)

# Sets `result` to the entries of `all` that the option names, in the order of `all`. If that leaves
# any out, it also adds a macro of the option's name that lists the rest. So a full build has no such
# macro, however its options are spelled, and a compiler cache can share its objects.
function(respool_choose result option all)
  foreach(entry IN LISTS ${option})
    if(NOT entry IN_LIST all)
      message(FATAL_ERROR "${option} has \"${entry}\", but must be empty or a list, with "
                          "semicolons, out of: ${all}")
    endif()
  endforeach()
  set(chosen "")
  foreach(entry IN LISTS all)
    if(NOT ${option} OR entry IN_LIST ${option})
      list(APPEND chosen ${entry})
    endif()
  endforeach()
  set(${result} ${chosen} PARENT_SCOPE)
  if(NOT chosen STREQUAL all)
    list(JOIN chosen " " listing)
    message(STATUS "respool is limited by ${option} to: ${listing}")
    # The macro holds enumerators, and C++ keeps the word bool for itself.
    list(TRANSFORM chosen REPLACE ^bool$ boolean)
    list(JOIN chosen , enumerators)
    set(respool_parts_definitions ${respool_parts_definitions} ${option}=${enumerators} PARENT_SCOPE)
  endif()
endfunction()

# Labels and frames are made by the kernels of resize.
if("labels" IN_LIST RESPOOL_OPERATORS OR "yuv" IN_LIST RESPOOL_OPERATORS)
  list(APPEND RESPOOL_OPERATORS resize)
endif()

set(respool_parts_definitions "")
respool_choose(respool_operators RESPOOL_OPERATORS "${all_operators}")
respool_choose(respool_types RESPOOL_TYPES "${all_types}")
string(COMPARE NOTEQUAL "${respool_parts_definitions}" "" respool_is_partial)

# The tables that no group lists are shared, like the move family.
set(respool_families move)
file(GLOB respool_tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} tables/*.cpp)
set(chosen_tables "")
foreach(group IN LISTS all_operators)
  list(TRANSFORM ${group}_tables REPLACE .+ tables/\\0.cpp OUTPUT_VARIABLE files)
  list(REMOVE_ITEM respool_tables ${files})
  if(group IN_LIST respool_operators)
    list(APPEND respool_families ${${group}_families})
    list(APPEND chosen_tables ${files})
  endif()
endforeach()
list(APPEND respool_tables ${chosen_tables})
list(REMOVE_DUPLICATES respool_tables)
