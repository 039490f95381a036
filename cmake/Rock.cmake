# The build that LuaRocks asks for: the module for one Lua, with the engine in a folder beside it. KPL_ROCK_HEADERS is
# that Lua's include folder. One build folder may serve several Luas in turn.
file(STRINGS "${KPL_ROCK_HEADERS}/lua.h" version REGEX "define[ \t]+LUA_VERSION_NUM")
set(KPL_LUA54_LIBRARY OFF CACHE FILEPATH "")
set(KPL_LUAJIT_LIBRARY OFF CACHE FILEPATH "")
if(version MATCHES 504)
  set(module kpl_module_lua54)
  set(KPL_LUA54_INCLUDE_DIR "${KPL_ROCK_HEADERS}" CACHE PATH "" FORCE)
  set(KPL_LUAJIT_INCLUDE_DIR OFF CACHE PATH "" FORCE)
elseif(version MATCHES 501)
  set(module kpl_module_luajit)
  set(KPL_LUA54_INCLUDE_DIR OFF CACHE PATH "" FORCE)
  unset(KPL_LUAJIT_INCLUDE_DIR CACHE)
  if(EXISTS "${KPL_ROCK_HEADERS}/luajit.h")
    set(KPL_LUAJIT_INCLUDE_DIR "${KPL_ROCK_HEADERS}" CACHE PATH "" FORCE)
  endif()
endif()

set(CMAKE_INSTALL_LIBDIR kpl)
add_subdirectory(lua)
if(NOT TARGET "${module}")
  message(FATAL_ERROR "kpl needs Lua 5.4 or LuaJIT, and ${KPL_ROCK_HEADERS} has the headers of neither")
endif()

# LuaRocks moves files one by one, so there must be no links among them.
set_target_properties(kpl PROPERTIES VERSION ${PROJECT_VERSION_MAJOR} PUBLIC_HEADER "")
set_target_properties(${module} PROPERTIES INSTALL_RPATH "$ORIGIN/kpl")
install(TARGETS kpl LIBRARY DESTINATION kpl NAMELINK_SKIP)
install(TARGETS ${module} DESTINATION .)
