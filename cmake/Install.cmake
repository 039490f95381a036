# What `cmake --install` writes. Each file finds the others by a relative path, so the tree can be moved.
include(CMakePackageConfigHelpers)

if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}" OR IS_ABSOLUTE "${CMAKE_INSTALL_BINDIR}")
  message(FATAL_ERROR "Give CMAKE_INSTALL_LIBDIR and CMAKE_INSTALL_BINDIR relative to the prefix")
endif()
set(lib_dir "${CMAKE_INSTALL_LIBDIR}")
set(lua_dir "${lib_dir}/lua")
set(data_dir "${CMAKE_INSTALL_DATADIR}/kpl")

# Lets a target in `folder` find libkpl, and the libraries that the tarball brings. The build tree has the same
# paths, and $ORIGIN for its commands: CMake would pad a path that it has to rewrite with the working folder.
function(kpl_find_libraries_from target folder)
  file(RELATIVE_PATH to_lib "/${folder}" "/${lib_dir}")
  string(REGEX REPLACE "/$" "" origin "$ORIGIN/${to_lib}")
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN;${origin};${origin}/kpl"
                        BUILD_WITH_INSTALL_RPATH ON)
endfunction()

function(kpl_install target folder)
  if(TARGET ${target})
    kpl_find_libraries_from(${target} "${folder}")
    install(TARGETS ${target} DESTINATION "${folder}")
  endif()
endfunction()

kpl_find_libraries_from(kpl "${lib_dir}")
install(TARGETS kpl EXPORT kpl INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
kpl_install(kpl_command_lua54 "${CMAKE_INSTALL_BINDIR}")
kpl_install(kpl_command_luajit "${CMAKE_INSTALL_BINDIR}")
kpl_install(kpl_module_lua54 "${lua_dir}/5.4")
kpl_install(kpl_module_luajit "${lua_dir}/5.1")
install(FILES src/include/kpl.f90 lua/host/kpl_lua.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

string(REGEX REPLACE "[^/]+" ".." pc_to_prefix "${lib_dir}/pkgconfig")
configure_file(cmake/kpl.pc.in kpl.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/kpl.pc" DESTINATION "${lib_dir}/pkgconfig")
foreach(target kpl_host_lua54 kpl_host_luajit)
  if(TARGET ${target})
    kpl_find_libraries_from(${target} "${lib_dir}")
    install(TARGETS ${target} EXPORT kpl)
    get_target_property(library ${target} OUTPUT_NAME)
    configure_file(cmake/kpl-lua.pc.in ${library}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${library}.pc" DESTINATION "${lib_dir}/pkgconfig")
  endif()
endforeach()

set(include_dir "${CMAKE_INSTALL_INCLUDEDIR}")
set(package_dir "${lib_dir}/cmake/kpl")
configure_package_config_file(cmake/kplConfig.cmake.in kplConfig.cmake INSTALL_DESTINATION "${package_dir}"
                              PATH_VARS lua_dir include_dir)
write_basic_package_version_file(kplConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT kpl NAMESPACE kpl:: FILE kplTargets.cmake DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/kplConfig.cmake" "${PROJECT_BINARY_DIR}/kplConfigVersion.cmake"
        DESTINATION "${package_dir}")

file(WRITE "${PROJECT_BINARY_DIR}/kpl-luajit.1" ".so man1/kpl.1\n")
install(FILES docs/kpl.1 "${PROJECT_BINARY_DIR}/kpl-luajit.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(DIRECTORY lua/definitions DESTINATION "${data_dir}")
# The READMEs of the examples link to the manual, and so go with it.
install(DIRECTORY examples DESTINATION "${data_dir}" PATTERN "*.npy" EXCLUDE PATTERN "*.md" EXCLUDE)
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" OPTIONAL)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" PATTERN kpl.1 EXCLUDE)
# The manual links to these by their places in the source tree.
install(DIRECTORY examples DESTINATION "${CMAKE_INSTALL_DOCDIR}" FILES_MATCHING PATTERN "*.lua" PATTERN "*.c"
        PATTERN "*.f90" PATTERN "*.py" PATTERN "*.md" PATTERN "*.txt")
install(FILES bench/README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}/bench")
