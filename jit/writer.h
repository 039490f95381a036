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
  ARRAY(const char *) renamed; // in the function that is being written, these names are spelled kpl_arg_NAME
} writer;

#define WRITE(writer, ...) text_printf((writer)->out, __VA_ARGS__)

#endif
