# Programs that embed kpl, built against an installed one:
#
#   cmake -S examples/embed -B /tmp/embed -DCMAKE_PREFIX_PATH=/opt/kpl && cmake --build /tmp/embed
cmake_minimum_required(VERSION 3.18)
project(kpl_hosts LANGUAGES C)

find_package(kpl REQUIRED)
add_executable(c_host c_host.c)
target_link_libraries(c_host PRIVATE kpl::kpl)

find_package(PkgConfig REQUIRED)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)
add_executable(lua_host lua_host.c)
target_link_libraries(lua_host PRIVATE kpl::lua5.4 PkgConfig::LUA)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(fortran_host fortran_host.f90 "${kpl_FORTRAN_SOURCE}")
  target_link_libraries(fortran_host PRIVATE kpl::kpl)
endif()
