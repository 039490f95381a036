// Finding and opening a vendor's shared library at run time.
#ifndef KPL_BACKENDS_GPU_LIBRARY_H
#define KPL_BACKENDS_GPU_LIBRARY_H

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
  void *handle;
  bool tried;
  char failure[512];
} library;

status library_open(library *library, error *error);

#endif
