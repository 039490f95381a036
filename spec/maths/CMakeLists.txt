# What measures the maths functions against MPFR. Without MPFR, the spec that needs it is skipped.

find_library(MPFR_LIBRARY mpfr)
find_path(MPFR_INCLUDE_DIR mpfr.h)
if(NOT MPFR_LIBRARY OR NOT MPFR_INCLUDE_DIR)
  return()
endif()

add_executable(kpl-judge judge.c oracle.c)
add_executable(kpl-every-float EXCLUDE_FROM_ALL every_float.c oracle.c)
target_compile_options(kpl-every-float PRIVATE -O3 -march=native -ffp-contract=off -fno-math-errno -fno-trapping-math)
foreach(tool kpl-judge kpl-every-float)
  target_include_directories(${tool} PRIVATE "${PROJECT_SOURCE_DIR}" "${MPFR_INCLUDE_DIR}")
  target_link_libraries(${tool} PRIVATE "${MPFR_LIBRARY}" m)
endforeach()
