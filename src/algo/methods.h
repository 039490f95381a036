// The methods that the table's rows name, by their files. "The code" is the row's.
#ifndef KPL_SRC_ALGO_METHODS_H
#define KPL_SRC_ALGO_METHODS_H

#include "src/algo/table.h"

// search.c. The code sets `kpl_hit` for the element at `kpl_j`.
method run_count, run_find, run_none, run_any, run_equal, run_mismatch, run_lexicographical, run_is_partitioned;
method run_bound, run_bounds;

// map.c. The code does the work for the element at `kpl_j`.
method run_map, run_sequence, run_rotate, run_rotate_copy, run_shift, run_gather, run_scatter;

// compact.c. The code sets `kpl_hit` for the element `x`, which is at `kpl_j`.
method run_select, run_partition_copy, run_stable_partition;

// fold.c. The code sets `kpl_item` to the term at `kpl_j`.
method run_reduce, run_scan, run_reduce_by_key, run_extreme, run_extremes;

// sort.c
method run_sort;

#endif
