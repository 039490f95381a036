# Turns text files into a C table, so that a binary needs no search path.
#
#   kpl_embed(<output.c> <symbol> <root> <file>...)
#
# defines `const struct { const char *name, *text; } <symbol>[]`, named by paths under <root> and ended by NULLs.
if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(file IN LISTS FILES)
    file(RELATIVE_PATH name "${ROOT}" "${file}")
    file(READ "${file}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND rows "  {\"${name}\", \"${escaped}\"},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "const struct { const char *name, *text; } ${SYMBOL}[] = {\n${rows}  {0, 0}};\n")
  return()
endif()

function(kpl_embed output symbol root)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DSYMBOL=${symbol}" "-DROOT=${root}" "-DFILES=${ARGN}" -P
            "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
endfunction()
