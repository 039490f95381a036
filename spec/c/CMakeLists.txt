# The C tests, which the specs in this folder run.

add_library(kpl-spec-work OBJECT work.c)
target_include_directories(kpl-spec-work PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src/include")
target_compile_definitions(kpl-spec-work PRIVATE PLUGIN_PATH="$<TARGET_FILE:kpl-spec-plugin>")

add_executable(kpl-host host.c)
target_link_libraries(kpl-host PRIVATE kpl-spec-work kpl Threads::Threads ${CMAKE_DL_LIBS} m)

add_executable(kpl-faults faults.c)
target_link_libraries(kpl-faults PRIVATE kpl-spec-work kpl_objects)
foreach(function malloc calloc realloc aligned_alloc strdup strndup free mmap munmap)
  target_link_options(kpl-faults PRIVATE LINKER:--wrap=${function})
endforeach()

add_executable(kpl-statements statements.c)
target_link_libraries(kpl-statements PRIVATE kpl)

add_executable(kpl-chain chain.c)
target_link_libraries(kpl-chain PRIVATE kpl_objects)

function(lua_hosts name version headers library)
  if(NOT TARGET kpl_host_${name} OR NOT library)
    return()
  endif()
  add_executable(kpl-lua-host-${version} lua_host.c)
  add_executable(kpl-sharing-${version} sharing.c)
  target_link_libraries(kpl-sharing-${version} PRIVATE kpl_host_${name})
  foreach(target kpl-lua-host-${version} kpl-sharing-${version})
    target_include_directories(${target} SYSTEM PRIVATE "${headers}")
    target_link_libraries(${target} PRIVATE -Wl,--whole-archive "${library}" -Wl,--no-whole-archive
                          Threads::Threads ${CMAKE_DL_LIBS} m)
    set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
  endforeach()
endfunction()
lua_hosts(lua54 5.4 "${KPL_LUA54_INCLUDE_DIR}" "${KPL_LUA54_LIBRARY}")
lua_hosts(luajit 5.1 "${KPL_LUAJIT_INCLUDE_DIR}" "${KPL_LUAJIT_LIBRARY}")
