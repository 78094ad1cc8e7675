# Puts other projects' libraries and licence files in the Python package. THIRD_PARTY.txt lists them.
foreach(library IN LISTS RESPOOL_DEPENDENCIES)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    install(FILES $<TARGET_FILE:${library}> RENAME $<TARGET_SONAME_FILE_NAME:${library}>
      DESTINATION respool ${in_wheel})
  endif()
endforeach()

file(GLOB nanobind_license ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_license} DESTINATION respool/licenses/nanobind ${in_wheel})

# A conda prefix holds no licences, but records where each package was unpacked.
cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST prefixes)
foreach(prefix IN LISTS CMAKE_PREFIX_PATH prefixes)
  foreach(package libhwy tbb onnxruntime-cpp)
    file(GLOB record ${prefix}/conda-meta/${package}-[0-9]*.json)
    if(record)
      file(READ ${record} json)
      string(JSON unpacked ERROR_VARIABLE unrecorded GET "${json}" extracted_package_dir)
      file(GLOB licenses LIST_DIRECTORIES false ${unpacked}/info/licenses/*)
      install(FILES ${licenses} DESTINATION respool/licenses/${package} ${in_wheel})
    endif()
  endforeach()
endforeach()
