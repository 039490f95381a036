# A Kokkos Tools plug-in, and a stand-in for NVTX, which both print their calls.

add_library(kpl-spec-plugin MODULE plugin.c)
add_library(kpl-spec-nvtx MODULE nvtx.c)
set_target_properties(kpl-spec-plugin PROPERTIES OUTPUT_NAME plugin PREFIX "")
set_target_properties(kpl-spec-nvtx PROPERTIES OUTPUT_NAME nvToolsExt SUFFIX .so.1)
set_target_properties(kpl-spec-plugin kpl-spec-nvtx PROPERTIES C_VISIBILITY_PRESET default)
