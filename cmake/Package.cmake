# `cpack` makes a .deb, and a tarball. Each is the installed tree and one more component, named after its generator.

# The tarball brings the shared libraries that a cluster node may lack, with those that kpl opens at run time.
find_library(KPL_PNG_LIBRARY libpng16.so.16)
find_library(KPL_LIBEDIT_LIBRARY NAMES libedit.so.2 libedit.so.0)
set(opened ${KPL_PNG_LIBRARY} ${KPL_LIBEDIT_LIBRARY})
list(FILTER opened EXCLUDE REGEX NOTFOUND)
foreach(command kpl_command_lua54 kpl_command_luajit)
  if(TARGET ${command})
    list(APPEND commands "$<TARGET_FILE:${command}>")
  endif()
endforeach()
# These are compiled into kpl's own files, and need their notices too.
set(built_in "${XXHASH_INCLUDE_DIR}/xxhash.h" ${KPL_LUA54_LIBRARY} ${KPL_LUAJIT_LIBRARY})
list(FILTER built_in INCLUDE REGEX "[.][ah]$")
string(CONFIGURE [[
  set(opened "@opened@")
  set(commands "@commands@")
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${commands} LIBRARIES ${opened} RESOLVED_DEPENDENCIES_VAR needed
       PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s)[.]so")
  list(FILTER needed EXCLUDE REGEX "/libkpl[.]so")
  file(INSTALL ${needed} ${opened} DESTINATION "${CMAKE_INSTALL_PREFIX}/@lib_dir@/kpl" FOLLOW_SYMLINK_CHAIN)
  include("@PROJECT_SOURCE_DIR@/cmake/Notices.cmake")
  set(built_in "@built_in@")
  kpl_copy_notices("${CMAKE_INSTALL_PREFIX}/@CMAKE_INSTALL_DOCDIR@/notices" ${needed} ${opened} ${built_in})
]] bundle @ONLY)
install(CODE "${bundle}" COMPONENT TGZ EXCLUDE_FROM_ALL)

# Debian's LuaJIT looks only in the folder of its architecture.
if(TARGET kpl_module_luajit AND CMAKE_LIBRARY_ARCHITECTURE AND lib_dir STREQUAL "lib")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/debian")
  file(CREATE_LINK ../../../lua/5.1/kpl.so "${PROJECT_BINARY_DIR}/debian/kpl.so" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/debian/kpl.so" DESTINATION "lib/${CMAKE_LIBRARY_ARCHITECTURE}/lua/5.1"
          COMPONENT DEB EXCLUDE_FROM_ALL)
endif()

set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_BINARY_DIR}/CPackGenerator.cmake")
file(WRITE "${CPACK_PROJECT_CONFIG_FILE}"
     "list(APPEND CPACK_INSTALL_CMAKE_PROJECTS \"${PROJECT_BINARY_DIR}\" kpl \${CPACK_GENERATOR} /)\n")

set(CPACK_GENERATOR TGZ)
find_program(KPL_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(KPL_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME "kpl-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The kpl project")
set(CPACK_PACKAGE_DESCRIPTION "Parallel loops, reductions and scans for CPUs and GPUs, from Lua or C.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev, libedit2, libpng16-16")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libhdf5-dev, libzip-dev, libfftw3-dev, libopenblas-openmp-dev")
include(CPack)
