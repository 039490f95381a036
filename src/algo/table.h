// The table of whole-view algorithms. A row names its method, which is the function that launches its kernels.
#ifndef KPL_SRC_ALGO_TABLE_H
#define KPL_SRC_ALGO_TABLE_H

#include "base/error.h"
#include "kpl.h"

typedef struct job job;
typedef status method(job *job);

enum {
  COUNTED = 1 << 0,      // the count operand says how many elements take part
  IN_PLACE = 1 << 1,     // an output may be the very same elements as an input
  ANY_OVERLAP = 1 << 2,  // or any of them
  STAGED = 1 << 3,       // if so, the kernel reads a copy of the input
  SHORT_OUTPUT = 1 << 4, // the method finds out how long the outputs must be
  ANY_TYPES = 1 << 5,    // the views' types need not be alike
  DRAWS = 1 << 6,        // the expression runs once an element, so it may draw random numbers
  NEGATED = 1 << 7,      // it looks for, or keeps, the elements that fail the test
  BACKWARD = 1 << 8,     // it works from the end
  OR_END = 1 << 9,       // finding nothing gives the end
  EXCLUSIVE = 1 << 10    // of a scan
};

typedef struct algorithm {
  kpl_algorithm_facts facts;
  method *run;
  const char *code; // the statements that the method sets into its kernel, as $2
  unsigned flags;
} algorithm;

// The form with this many views; or else another of that name, or NULL.
const algorithm *algorithm_find(const char *name, int view_count);
int count_letters(const char *operands, const char *letters);

#endif
