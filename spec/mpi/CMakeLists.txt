# Makes an MPI with no GPU support behave like one that has it, over the simulated CUDA driver.

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_library(kpl-spec-cuda-aware MODULE cuda_aware.c)
  target_link_libraries(kpl-spec-cuda-aware PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
  set_target_properties(kpl-spec-cuda-aware PROPERTIES C_VISIBILITY_PRESET default)
endif()
