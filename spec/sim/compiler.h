// The stand-in compiler, as the NVRTC and hiprtc faces see it. Both vendors number their results alike.
#ifndef SIM_COMPILER_H
#define SIM_COMPILER_H

#include "image.h"

enum { RTC_OK = 0, RTC_NO_MEMORY = 1, RTC_BAD_INPUT = 3, RTC_BAD_PROGRAM = 4, RTC_BAD_OPTION = 5, RTC_FAILED = 6 };

typedef struct rtc_program rtc_program;

typedef struct {
  const char *architecture;
  int width;          // lanes in a warp
  const char *define; // a -D option that names the architecture
} rtc_target;

// The vendor's device headers, which the build embeds.
extern const char sim_prelude[];

// Headers are not modelled, so there must be none.
int rtc_create(rtc_program **program, const char *source, const char *name, int header_count);
int rtc_compile(rtc_program *program, const rtc_target *target, int option_count, const char *const *options);
int rtc_destroy(rtc_program **program);

// The log's terminator is counted and copied only if `terminated` is set.
int rtc_log_size(const rtc_program *program, size_t *bytes, int terminated);
int rtc_log(const rtc_program *program, char *log, int terminated);
int rtc_image_size(const rtc_program *program, size_t *bytes);
int rtc_image(const rtc_program *program, char *image);

// What follows `prefix` in the last option that starts with it, or NULL.
const char *rtc_option(int option_count, const char *const *options, const char *prefix);

#endif
