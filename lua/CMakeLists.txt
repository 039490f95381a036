# The module, the library for hosts and the command, once for each interpreter that is here. libedit and libpng are
# opened at run time, so only their headers are needed.
#
# KPL_LUA54_INCLUDE_DIR and KPL_LUAJIT_INCLUDE_DIR name the headers, and KPL_LUA54_LIBRARY and KPL_LUAJIT_LIBRARY the
# libraries for the commands. Any of them can be OFF, as can the folders of the optional headers.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_search_module(LUA54 QUIET lua5.4 lua-5.4 lua54 "lua>=5.4")
  pkg_search_module(LUAJIT QUIET luajit)
endif()

find_path(KPL_LUA54_INCLUDE_DIR lua.h HINTS ${LUA54_INCLUDE_DIRS} PATH_SUFFIXES lua5.4 lua-5.4 lua54)
find_path(KPL_LUAJIT_INCLUDE_DIR luajit.h HINTS ${LUAJIT_INCLUDE_DIRS} PATH_SUFFIXES luajit-2.1)
# Static libraries first, so that the commands start on a machine with no Lua.
find_library(KPL_LUA54_LIBRARY NAMES liblua5.4.a liblua54.a lua5.4 lua-5.4 lua54 liblua.a lua
             HINTS ${LUA54_LIBRARY_DIRS} "${KPL_LUA54_INCLUDE_DIR}/../lib")
find_library(KPL_LUAJIT_LIBRARY NAMES libluajit-5.1.a luajit-5.1
             HINTS ${LUAJIT_LIBRARY_DIRS} "${KPL_LUAJIT_INCLUDE_DIR}/../../lib")

set(features "")
foreach(row "LIBEDIT;histedit.h" "PNG;png.h" "DLPACK;dlpack/dlpack.h")
  list(GET row 0 name)
  list(GET row 1 header)
  find_path(KPL_${name}_INCLUDE_DIR ${header})
  if(KPL_${name}_INCLUDE_DIR)
    list(APPEND features KPL_HAVE_${name})
    include_directories(SYSTEM "${KPL_${name}_INCLUDE_DIR}")
  else()
    message(STATUS "Building without ${header}")
  endif()
endforeach()

set(root "${PROJECT_SOURCE_DIR}")
file(GLOB binding_sources CONFIGURE_DEPENDS binding/*.c)
file(GLOB command_sources CONFIGURE_DEPENDS command/*.c)
file(GLOB module_files CONFIGURE_DEPENDS kpl/*.lua kpl/*/*.lua "${root}/src/include/kpl.h")
file(GLOB command_files CONFIGURE_DEPENDS definitions/*.lua command/*.lua)
foreach(page kernels teams containers types algorithms) # where help() finds the built-ins of kernels
  list(APPEND command_files "${root}/docs/${page}.md")
endforeach()
kpl_embed("${CMAKE_CURRENT_BINARY_DIR}/module_files.c" lua_files "${root}" ${module_files})
kpl_embed("${CMAKE_CURRENT_BINARY_DIR}/command_files.c" lua_files "${root}" ${module_files} ${command_files})
add_library(kpl_module_files OBJECT "${CMAKE_CURRENT_BINARY_DIR}/module_files.c")
add_library(kpl_command_files OBJECT "${CMAKE_CURRENT_BINARY_DIR}/command_files.c")
add_library(kpl_base STATIC "${root}/base/files.c" "${root}/base/numbers.c" "${root}/base/spelling.c"
            "${root}/base/table.c" "${root}/base/text.c")
target_include_directories(kpl_base PUBLIC "${root}")

# Makes the targets kpl_module_<name>, kpl_host_<name> and kpl_command_<name>.
function(kpl_bind name version host command headers library)
  add_library(kpl_binding_${name} OBJECT ${binding_sources})
  target_include_directories(kpl_binding_${name} SYSTEM PUBLIC "${headers}")
  target_compile_definitions(kpl_binding_${name} PUBLIC ${features})
  target_link_libraries(kpl_binding_${name} PUBLIC kpl kpl_base ${CMAKE_DL_LIBS} m)

  add_library(kpl_module_${name} MODULE)
  target_link_libraries(kpl_module_${name} PRIVATE kpl_binding_${name} kpl_module_files)
  # Another library may call a DLPack deleter after the last Lua state has unloaded the module.
  target_link_options(kpl_module_${name} PRIVATE LINKER:-z,nodelete)
  set_target_properties(kpl_module_${name} PROPERTIES PREFIX "" OUTPUT_NAME kpl
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lua/${version}")

  # What a host links to for kpl_lua.h. Like the module, it takes Lua's functions from the program.
  add_library(kpl_host_${name} SHARED host/kpl_lua.c)
  target_link_libraries(kpl_host_${name} PUBLIC kpl PRIVATE kpl_binding_${name} kpl_module_files)
  target_include_directories(kpl_host_${name} INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/host>")
  target_link_options(kpl_host_${name} PRIVATE LINKER:-z,nodelete)
  set_target_properties(kpl_host_${name} PROPERTIES OUTPUT_NAME kpl-${host} EXPORT_NAME ${host}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

  if(NOT library)
    message(STATUS "Building without the command ${command}, which needs its Lua's library")
    return()
  endif()

  # All of Lua goes in and is exported, for the C modules that scripts load.
  add_executable(kpl_command_${name} ${command_sources})
  target_link_libraries(kpl_command_${name} PRIVATE kpl_binding_${name} kpl_command_files
                        -Wl,--whole-archive "${library}" -Wl,--no-whole-archive)
  set_target_properties(kpl_command_${name} PROPERTIES OUTPUT_NAME ${command} ENABLE_EXPORTS ON
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endfunction()

if(KPL_LUA54_INCLUDE_DIR)
  file(STRINGS "${KPL_LUA54_INCLUDE_DIR}/lua.h" is_lua54 REGEX "define[ \t]+LUA_VERSION_NUM[ \t]+504")
endif()
if(is_lua54)
  kpl_bind(lua54 5.4 lua5.4 kpl "${KPL_LUA54_INCLUDE_DIR}" "${KPL_LUA54_LIBRARY}")
else()
  message(STATUS "Building without Lua 5.4")
endif()
if(KPL_LUAJIT_INCLUDE_DIR)
  kpl_bind(luajit 5.1 luajit kpl-luajit "${KPL_LUAJIT_INCLUDE_DIR}" "${KPL_LUAJIT_LIBRARY}")
else()
  message(STATUS "Building without LuaJIT")
endif()

add_subdirectory(mpi)
