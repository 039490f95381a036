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

// The target in front.c.
bool run_front(kpl_engine *engine, const char *input, size_t length);
extern const char *const front_seeds[], *const front_words[];

// The targets in files.c.
bool run_csv(kpl_engine *engine, const char *input, size_t length);
bool run_npz(kpl_engine *engine, const char *input, size_t length);
bool run_hdf5(kpl_engine *engine, const char *input, size_t length);
extern const char *const csv_seeds[], *const csv_words[], *const damage_seeds[], *const damage_words[];

// Changes C text so that no path in it leads out of the working folder.
void keep_includes_in_folder(char *code);

_Noreturn void fuzz_fail(const char *claim, int line);
#define CHECK(claim) ((claim) ? (void)0 : fuzz_fail(#claim, __LINE__))

#endif
