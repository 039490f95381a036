// Compilations that run on threads of their own, and leave their binaries in the disk cache.
#ifndef KPL_JIT_BACKGROUND_H
#define KPL_JIT_BACKGROUND_H

#include "backends/backend.h"

typedef struct background_job background_job;

// Whether the machine has cores to spare, or KPL_COMPILE_JOBS says so.
bool background_is_allowed(void);
// Whether the process has any job that is not freed yet.
bool background_has_jobs(void);
// Starts cache_compile on copies of these. Returns NULL if enough jobs are running, or memory is short.
background_job *background_start(const char *folder, const target *target, math_mode math, const char *source);
bool background_is_done(const background_job *job);
// Waits for the job, and copies what it made. One that failed, perhaps by a Ctrl-C, is first tried again here.
status background_collect(background_job *job, text *binary, text *log, error *error);
// Waits for the job, which may be NULL.
void background_free(background_job *job);

#endif
