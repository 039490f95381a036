# The one library that links to MPI. kpl.mpi opens it from the folder that holds libkpl.

find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "There is no MPI, so kpl.mpi is not built")
  return()
endif()

add_library(kpl-mpi MODULE transport.c exchanges.c)
target_include_directories(kpl-mpi PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(kpl-mpi PRIVATE KPL_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(kpl-mpi PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
set_target_properties(kpl-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" INSTALL_RPATH_USE_LINK_PATH ON
                      BUILD_WITH_INSTALL_RPATH ON)

include(GNUInstallDirs)
install(TARGETS kpl-mpi LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
