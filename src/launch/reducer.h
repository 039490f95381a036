// Reducers: trees whose leaves are built-in operations or the user's own.
#ifndef KPL_REDUCER_H
#define KPL_REDUCER_H

#include "src/engine.h"

typedef enum reducer_kind { REDUCER_BUILT_IN, REDUCER_CUSTOM, REDUCER_ARRAY, REDUCER_COMBINED } reducer_kind;

struct kpl_reducer {
  reducer_kind kind;
  text name;
  const kpl_type *type;
  bool exact; // every order of joins gives the same bits
  int depth;
  int64_t exact_sums; // among its leaves

  const char *operation;  // of a built-in one
  const kpl_type *number; // what that works on
  const kpl_source *init, *join;
  int count;             // of the members
  const void *members[]; // a custom reducer's libraries, an array's element, or a combination's parts
};

void reducer_free(void *reducer);
// As kpl_reducer_join, but it leaves exact sums as they are.
status reducer_join(kpl_engine *engine, const kpl_reducer *reducer, void *acc, const void *other, int64_t count);

#endif
