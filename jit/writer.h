// The state of the generator while it writes one kernel's source, which its parts share.
#ifndef KPL_JIT_WRITER_H
#define KPL_JIT_WRITER_H

#include "jit/front/effects.h"
#include "jit/schedule.h"

enum { MAX_KERNEL_FILES = 128 };

typedef struct writer {
  const signature *signature;
  const effects *effects;
  const schedule *schedule;
  text *out;
  arena arena;
  bool pasted[MAX_KERNEL_FILES];
  struct edit *edits; // one for each token, once there are any

  // The function that is being written around the user's C.
  int functions_started;
  const snippet *statements;
  const node *block;           // NULL if the statements were not parsed
  ARRAY(const char *) renamed; // the names that it knows in disguise
} writer;

#define WRITE(writer, ...) text_printf((writer)->out, __VA_ARGS__)

#endif
