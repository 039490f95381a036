// The stand-in compiler under NVRTC's names.
#include "compiler.h"

#include <stdio.h>
#include <string.h>

SIM_EXPORT int nvrtcCreateProgram(rtc_program **program, const char *source, const char *name, int header_count,
                                  const char *const *headers, const char *const *header_names) {
  (void)headers, (void)header_names;
  return rtc_create(program, source, name, header_count);
}

SIM_EXPORT int nvrtcCompileProgram(rtc_program *program, int option_count, const char *const *options) {
  const char *architecture = rtc_option(option_count, options, "--gpu-architecture=");
  const char *underscore = architecture ? strchr(architecture, '_') : NULL;
  const long capability = underscore ? strtol(underscore + 1, NULL, 10) : 0;
  if (capability < 75 || capability > 121) return RTC_BAD_OPTION;
  char define[48];
  snprintf(define, sizeof define, "-D__CUDA_ARCH__=%ld0", capability);
  return rtc_compile(program, &(rtc_target){architecture, 32, define}, option_count, options);
}

SIM_EXPORT int nvrtcGetProgramLogSize(rtc_program *program, size_t *bytes) { return rtc_log_size(program, bytes, 1); }
SIM_EXPORT int nvrtcGetProgramLog(rtc_program *program, char *log) { return rtc_log(program, log, 1); }
SIM_EXPORT int nvrtcGetCUBINSize(rtc_program *program, size_t *bytes) { return rtc_image_size(program, bytes); }
SIM_EXPORT int nvrtcGetCUBIN(rtc_program *program, char *image) { return rtc_image(program, image); }
SIM_EXPORT int nvrtcDestroyProgram(rtc_program **program) { return rtc_destroy(program); }
