// Finding and opening a vendor's shared library at run time.
#ifndef KPL_BACKENDS_LIBRARY_H
#define KPL_BACKENDS_LIBRARY_H

#include "base/error.h"

#include <stdbool.h>

// A vendor's library, opened at most once in a process and never closed.
typedef struct library {
  const char *title;
  const char *const *files;     // tried in order; NULL ends the list
  const char *const *variables; // each may name the root of a toolkit; NULL ends the list, and so does a NULL list
  const char *usual_root;       // or NULL
  const char *const *symbols;   // NULL ends the list
  void *functions;              // a struct with a pointer for each symbol
  const char *package;          // what to install for it, or NULL
  void *handle;
  bool tried;
  char failure[512];
} library;

status library_open(library *library, error *error);
// The file of one that is open.
const char *library_path(const library *library);

// For a list of functions whose columns are our name, theirs, the result and the parameters; and for a list of
// constants, with our name, the value and their name.
#define LIBRARY_MEMBER(name, symbol, result, parameters) result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
#define LIBRARY_SYMBOL(name, symbol, ...) #symbol,
#define LIBRARY_CONSTANT(name, value, ...) name = (value),

#endif
