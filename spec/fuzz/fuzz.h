// What the fuzzer knows of a parser.
#ifndef KPL_SPEC_FUZZ_H
#define KPL_SPEC_FUZZ_H

#include "kpl.h"

typedef struct fuzz_target {
  const char *name;
  // Returns whether the parser accepted the input, which has a NUL after it. The working folder is the target's own.
  bool (*run)(kpl_engine *engine, const char *input, size_t length);
  const char *const *seeds, *const *words; // to start from, and to insert; both end with NULL
} fuzz_target;

// Ends with a NULL name.
extern const fuzz_target fuzz_targets[];

_Noreturn void fuzz_fail(const char *claim, int line);
#define CHECK(claim) ((claim) ? (void)0 : fuzz_fail(#claim, __LINE__))

#endif
