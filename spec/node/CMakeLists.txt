# Prints what the engine would make of a launcher's variables and a control group's files.

add_executable(kpl-node-share share.c "${PROJECT_SOURCE_DIR}/src/node.c")
target_include_directories(kpl-node-share PRIVATE "${PROJECT_SOURCE_DIR}")
