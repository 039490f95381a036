// The stand-in compiler under hiprtc's names. Like the real one, it leaves the terminator out of the log, and kills the
// process if it does not know the architecture.
#include "compiler.h"

#include <stdio.h>
#include <string.h>

#define TRIPLE "amdgcn-amd-amdhsa--"
static const char *const known[] = {TRIPLE "gfx908", TRIPLE "gfx90a", TRIPLE "gfx942", TRIPLE "gfx1030",
                                    TRIPLE "gfx1100"};
enum { KNOWN = sizeof known / sizeof *known };

// The real library brings these two with it, from comgr.
SIM_EXPORT int amd_comgr_get_isa_count(size_t *count) {
  *count = KNOWN;
  return RTC_OK;
}

SIM_EXPORT int amd_comgr_get_isa_name(size_t index, const char **name) {
  if (index >= KNOWN) return RTC_BAD_INPUT;
  *name = known[index];
  return RTC_OK;
}

SIM_EXPORT int hiprtcCreateProgram(rtc_program **program, const char *source, const char *name, int header_count,
                                   const char *const *headers, const char *const *header_names) {
  (void)headers, (void)header_names;
  return rtc_create(program, source, name, header_count);
}

SIM_EXPORT int hiprtcCompileProgram(rtc_program *program, int option_count, const char *const *options) {
  const char *architecture = rtc_option(option_count, options, "--offload-arch=");
  if (!architecture) return RTC_FAILED;
  for (int i = 0; strcmp(known[i] + strlen(TRIPLE), architecture) != 0;)
    if (++i == KNOWN) abort();
  char define[48];
  snprintf(define, sizeof define, "-D__%s__=1", architecture);
  const int width = architecture[3] == '1' ? 32 : 64; // gfx10 and later
  return rtc_compile(program, &(rtc_target){architecture, width, define}, option_count, options);
}

SIM_EXPORT int hiprtcGetProgramLogSize(rtc_program *program, size_t *bytes) { return rtc_log_size(program, bytes, 0); }
SIM_EXPORT int hiprtcGetProgramLog(rtc_program *program, char *log) { return rtc_log(program, log, 0); }
SIM_EXPORT int hiprtcGetCodeSize(rtc_program *program, size_t *bytes) { return rtc_image_size(program, bytes); }
SIM_EXPORT int hiprtcGetCode(rtc_program *program, char *image) { return rtc_image(program, image); }
SIM_EXPORT int hiprtcDestroyProgram(rtc_program **program) { return rtc_destroy(program); }
