// The vendors' run-time compilers, which share one interface.
#ifndef KPL_BACKENDS_GPU_RTC_H
#define KPL_BACKENDS_GPU_RTC_H

#include "backends/gpu/library.h"
#include "base/text.h"

// The shared implementation of `compiler`. `options` are separated by single blanks.
status rtc_identify(library *library, text *identity, error *error);
status rtc_compile(library *library, const char *options, const char *source, text *binary, text *log, error *error);

#endif
