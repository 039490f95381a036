// Which words may name something in a kernel.
#ifndef KPL_SRC_NAMES_H
#define KPL_SRC_NAMES_H

#include "base/error.h"
#include "jit/front/keywords.h"
#include "kpl.h"

enum { MAX_NAME_LENGTH = 63 };

// Refuses what cannot name a `role` ("argument", "field", ...) in C: bad characters, C's keywords, the names of number
// types, and names that start with kpl_ or KPL_.
status check_name(kpl_engine *engine, const char *role, const char *name);
// The same for an argument's name, which may be a path through records.
status check_path(kpl_engine *engine, const char *path);
bool is_valid_name(const char *name);

#endif
