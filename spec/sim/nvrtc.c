// The stand-in compiler under NVRTC's names. KPL_SIM_NVRTC picks the release, and so the architectures that it knows.
#include "compiler.h"

#include <stdio.h>
#include <string.h>

static const int capabilities[] = {50, 60, 70, 75, 80, 86, 89, 90, 100, 120, 121};
enum { CAPABILITIES = sizeof capabilities / sizeof *capabilities };

static int version(void) { return (int)sim_setting("KPL_SIM_NVRTC", 13000, 11000, 13990); }

// `list` may be NULL.
static int list_known(int *list) {
  const int oldest = version() >= 13000 ? 75 : 50, newest = version() >= 12080 ? 121 : 90;
  int count = 0;
  for (int n = 0; n < CAPABILITIES; n++) {
    if (capabilities[n] < oldest || capabilities[n] > newest) continue;
    if (list) list[count] = capabilities[n];
    count++;
  }
  return count;
}

static int is_known(long capability) {
  int known[CAPABILITIES], count = list_known(known);
  while (count > 0 && known[count - 1] != capability) count--;
  return count > 0;
}

SIM_EXPORT int nvrtcVersion(int *major, int *minor) {
  *major = version() / 1000;
  *minor = version() % 1000 / 10;
  return RTC_OK;
}

SIM_EXPORT int nvrtcGetNumSupportedArchs(int *count) {
  *count = list_known(NULL);
  return RTC_OK;
}

SIM_EXPORT int nvrtcGetSupportedArchs(int *list) {
  list_known(list);
  return RTC_OK;
}

SIM_EXPORT int nvrtcCreateProgram(rtc_program **program, const char *source, const char *name, int header_count,
                                  const char *const *headers, const char *const *header_names) {
  (void)headers, (void)header_names;
  return rtc_create(program, source, name, header_count);
}

SIM_EXPORT int nvrtcCompileProgram(rtc_program *program, int option_count, const char *const *options) {
  const char *architecture = rtc_option(option_count, options, "--gpu-architecture=");
  const char *underscore = architecture ? strchr(architecture, '_') : NULL;
  const long capability = underscore ? strtol(underscore + 1, NULL, 10) : 0;
  if (!is_known(capability)) return RTC_BAD_OPTION;
  char define[48];
  snprintf(define, sizeof define, "-D__CUDA_ARCH__=%ld0", capability);
  return rtc_compile(program, &(rtc_target){architecture, 32, define}, option_count, options);
}

SIM_EXPORT int nvrtcGetProgramLogSize(rtc_program *program, size_t *bytes) { return rtc_log_size(program, bytes, 1); }
SIM_EXPORT int nvrtcGetProgramLog(rtc_program *program, char *log) { return rtc_log(program, log, 1); }
SIM_EXPORT int nvrtcGetCUBINSize(rtc_program *program, size_t *bytes) { return rtc_image_size(program, bytes); }
SIM_EXPORT int nvrtcGetCUBIN(rtc_program *program, char *image) { return rtc_image(program, image); }
// The one image stands for both. Read as text, it is only its first line, and so calls nothing.
SIM_EXPORT int nvrtcGetPTXSize(rtc_program *program, size_t *bytes) { return rtc_image_size(program, bytes); }
SIM_EXPORT int nvrtcGetPTX(rtc_program *program, char *image) { return rtc_image(program, image); }
SIM_EXPORT int nvrtcDestroyProgram(rtc_program **program) { return rtc_destroy(program); }
