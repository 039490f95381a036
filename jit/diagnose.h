// How a compiler's words, and a kernel's faults, find their way back to the lines of the user's script.
#ifndef KPL_JIT_DIAGNOSE_H
#define KPL_JIT_DIAGNOSE_H

#include "jit/front/reader.h"

// A name in the user's C, on a line that does not compile.
typedef struct mention {
  const char *word;
  int length;
  char next;          // the first character after it that is not blank
  int argument_count; // if that is a '('
  bool in_body;
} mention;

// Returns whether it has written to `hint`, which starts empty, something better than the compiler's words.
typedef bool hinter(const void *data, const mention *mention, const char *words, text *hint);

// The user's parts of one kernel, and the call that launched it.
typedef struct provenance {
  const snippet *const *snippets; // the body first, if it is the user's
  int count;
  const place *launch;
  hinter *hint; // or NULL
  const void *hint_data;
} provenance;

// Appends "script.lua:12: <words>", and on the next line the C that stands there, for a `file` and `line` as the
// compiler knows them. False, and nothing appended, if that is generated code.
bool explain_line(const provenance *provenance, const char *file, int line, const char *words, text *message);
// The same for a remark of the front end's, with a caret under its column.
bool explain_remark(const provenance *provenance, const remark *remark, text *message);
// Appends only "script.lua:12: ", or nothing.
void put_remarks_place(const provenance *provenance, const remark *remark, text *message);
// Appends the errors of a compiler's log, each at the user's line, with no generated code.
void explain_log(const provenance *provenance, const char *log, text *message);

#endif
