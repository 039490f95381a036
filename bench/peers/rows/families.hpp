// The families of rows whose set-up the OpenMP and CUDA peers share.
//
// Each header in this folder makes one family's inputs, checks its answers and lists its rows. It also declares a
// function time_NAME for each row, which does the work and returns its median time. A peer's source file of the same
// name includes the header, after the peer's own arrays are defined, and defines those functions.
#pragma once

#include "../common/harness.hpp"

Rows team_rows(), container_rows(), number_rows(), primitive_rows(), graph_rows();
Rows compressible_rows(), exact_rows();
Rows library_rows();
Rows reduction_rows(), matrix_rows(), system_rows(), stencil_rows(), hydro_rows(), irregular_rows();
Rows maths_rows();

// The families above, after a peer's own. A strict peer is built from only the files that CMakeLists.txt names.
inline std::vector<Rows> with_shared_families(std::vector<Rows> families) {
#ifndef BENCH_STRICT
  families.insert(families.end(), {team_rows(), container_rows(), number_rows(), primitive_rows(), graph_rows()});
  families.push_back(compressible_rows());
  families.push_back(exact_rows());
  families.push_back(library_rows());
  families.push_back(maths_rows());
#endif
  families.insert(families.end(),
                  {reduction_rows(), matrix_rows(), system_rows(), stencil_rows(), hydro_rows(), irregular_rows()});
  return families;
}
