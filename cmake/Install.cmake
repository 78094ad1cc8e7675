# Installs the library, its headers, a CMake package and a pkg-config file. Every path in them is
# relative, so the prefix may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Installs an imported library's file under the name that linker and loader look for.
function(respool_install_copy library destination name_variable)
  get_target_property(configurations ${library} IMPORTED_CONFIGURATIONS)
  list(GET configurations -1 configuration)
  get_target_property(location ${library} IMPORTED_LOCATION_${configuration})
  get_target_property(name ${library} IMPORTED_SONAME_${configuration})
  if(NOT name)
    set(name ${location})
  endif()
  cmake_path(GET name FILENAME name)
  file(REAL_PATH ${location} location)
  install(FILES ${location} DESTINATION ${destination} RENAME ${name})
  set(${name_variable} ${name} PARENT_SCOPE)
endfunction()

# What a program that links the static library needs after it, for CMake and for pkg-config.
set(static_links "")
set(pc_libs "")
set(pc_requires "")

if(RESPOOL_BUNDLE_DEPENDENCIES AND RESPOOL_DEPENDENCIES)
  # A folder of its own keeps the copy from replacing the system's. It keeps its name, so that a
  # host which links its own oneTBB loads just that one, and plans run in the host's arenas.
  set(bundle ${CMAKE_INSTALL_LIBDIR}/respool)
  set_property(TARGET respool APPEND PROPERTY INSTALL_RPATH ${RESPOOL_OWN_FOLDER}/respool)
  foreach(dependency IN LISTS RESPOOL_DEPENDENCIES)
    respool_install_copy(${dependency} ${bundle} name)
    list(APPEND static_links $<INSTALL_PREFIX>/${bundle}/${name})
    string(APPEND pc_libs " \${libdir}/respool/${name}")
  endforeach()
  string(APPEND pc_libs " -Wl,-rpath,\${libdir}/respool")
else()
  set(static_links ${RESPOOL_DEPENDENCIES})
  if(RESPOOL_WITH_TBB)
    set(pc_requires "tbb >= 2021")
  endif()
endif()

foreach(library IN LISTS respool_runtime)
  string(APPEND pc_libs " -l${library}")
endforeach()

if(BUILD_SHARED_LIBS)
  set(pc_libs "")
  set(pc_requires "")
else()
  set(pc_defines " -DRESPOOL_STATIC")
  foreach(link IN LISTS static_links)
    target_link_libraries(respool INTERFACE $<INSTALL_INTERFACE:$<LINK_ONLY:${link}>>)
  endforeach()
endif()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/respool)
install(TARGETS respool respool_c EXPORT respool INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/respool TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT respool NAMESPACE respool:: FILE respool-targets.cmake DESTINATION ${package})
configure_file(cmake/respool-config.cmake.in respool-config.cmake @ONLY)
write_basic_package_version_file(respool-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/respool-config.cmake
              ${PROJECT_BINARY_DIR}/respool-config-version.cmake
        DESTINATION ${package})

file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/respool.pc.in respool.pc.in @ONLY)
file(GENERATE OUTPUT respool.pc INPUT ${PROJECT_BINARY_DIR}/respool.pc.in)
install(FILES ${PROJECT_BINARY_DIR}/respool.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
