# Puts other projects' libraries and licence files in the Python package. THIRD_PARTY.txt lists them.
foreach(library IN LISTS RESPOOL_DEPENDENCIES)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    set(make_private "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
      \"${Python_EXECUTABLE}\" \"${CMAKE_CURRENT_LIST_DIR}/make_private.py\" --nm \"${CMAKE_NM}\"
      \"$<TARGET_FILE:${library}>\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/respool\")")
    # Last of all, when every binary that may need the library is in the package.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]]
      CALL install CODE [[${make_private}]] ${in_wheel})")
  endif()
endforeach()

file(GLOB nanobind_license ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_license} DESTINATION respool/licenses/nanobind ${in_wheel})

# A conda prefix holds no licences, but records where each package was unpacked.
cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST prefixes)
foreach(prefix IN LISTS CMAKE_PREFIX_PATH prefixes)
  foreach(package libhwy tbb dlpack onnxruntime-cpp)
    file(GLOB record ${prefix}/conda-meta/${package}-[0-9]*.json)
    if(record)
      file(READ ${record} json)
      string(JSON unpacked ERROR_VARIABLE unrecorded GET "${json}" extracted_package_dir)
      file(GLOB licenses LIST_DIRECTORIES false ${unpacked}/info/licenses/*)
      install(FILES ${licenses} DESTINATION respool/licenses/${package} ${in_wheel})
    endif()
  endforeach()
endforeach()
