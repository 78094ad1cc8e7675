# Writes the linker's version script, which says what the shared library exports.
#
# The C++ symbols take their version from a digest of the C++ headers, less comments and spacing.
# Any new field, enumerator or operator changes it, so the loader refuses a program that was built
# with other headers. The C symbols' version changes only with the SONAME.
function(respool_write_version_script header_folder soversion output)
  file(GLOB headers ${header_folder}/*.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(declarations "")
  foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX REPLACE "//[^\n]*|[ \t\r\n]+" "" text "${text}")
    string(APPEND declarations "${text}")
  endforeach()
  string(SHA256 digest "${declarations}")
  string(SUBSTRING ${digest} 0 12 digest)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/respool.map.in ${output} @ONLY)
endfunction()
