// The vendors' run-time compilers, which share one interface.
#ifndef KPL_BACKENDS_GPU_RTC_H
#define KPL_BACKENDS_GPU_RTC_H

#include "backends/library.h"
#include "base/text.h"

// The shared implementation of `compiler`. `options` are separated by single blanks.
status rtc_identify(library *library, text *identity, error *error);
// `collect` takes what it wants from a program that has compiled, and returns the compiler's code.
typedef int rtc_collector(void *program, void *context);
status rtc_compile(library *library, const char *options, const char *source, rtc_collector *collect, void *context,
                   text *log, error *error);
// Appends one of a program's products, given the compiler's two functions for it. An empty one is a failure.
int rtc_fetch(void *program, int (*size_of)(void *, size_t *), int (*get)(void *, char *), text *result);

#endif
