// The families of rows whose set-up the OpenMP and CUDA peers share.
//
// Each header in this folder makes one family's inputs, checks its answers and lists its rows. It also declares a
// function time_NAME for each row, which does the work and returns its median time. A peer's source file of the same
// name includes the header, after the peer's own arrays are defined, and defines those functions.
#pragma once

#include "../common/harness.hpp"

Rows team_rows(), container_rows(), number_rows();
