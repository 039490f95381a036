# The fuzzer, linked to the engine with the parsers compiled again so that they report their coverage.

file(GLOB parsers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/jit/front/*.c"
  "${PROJECT_SOURCE_DIR}/jit/passes/*.c")
list(APPEND parsers jit/diagnose.c src/io/npy.c src/io/npy_header.c src/data/random.c src/data/struct.c src/data/type.c
  src/io/npz.c src/io/csv_cells.c src/io/csv_table.c src/io/csv_load.c src/io/hdf5_load.c src/io/hdf5_types.c)
list(JOIN parsers "|" pattern)
list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/")
set_source_files_properties(${parsers} PROPERTIES COMPILE_OPTIONS "-fsanitize-coverage=trace-pc;-Og;-g1")

add_executable(kpl-fuzz files.c front.c fuzz.c targets.c ${parsers}
  "$<FILTER:$<TARGET_OBJECTS:kpl_objects>,EXCLUDE,/(${pattern})>")
# This gives the engine's include paths and libraries, and not its objects.
add_library(kpl-fuzz-settings INTERFACE)
target_link_libraries(kpl-fuzz-settings INTERFACE kpl_objects)
target_link_libraries(kpl-fuzz PRIVATE kpl-fuzz-settings)
set_target_properties(kpl-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
