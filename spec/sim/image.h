// The "binary" that the stand-in compilers produce and the stand-in drivers load: this header, and then a shared
// object for the host. It states its own size, because the vendors' load functions are given none.
#ifndef SIM_IMAGE_H
#define SIM_IMAGE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SIM_EXPORT __attribute__((visibility("default")))
#define SIM_IMAGE_MAGIC "kpl-sim image 2"

typedef struct {
  char magic[16];
  char architecture[32];
  uint64_t kernel_count;
  uint64_t object_bytes;
} sim_image;

static inline const char *sim_temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

static inline long long sim_setting(const char *name, long long fallback, long long least, long long most) {
  const char *text = getenv(name);
  if (!text || !*text) return fallback;
  char *end;
  const long long value = strtoll(text, &end, 10);
  if (!*end && value >= least && value <= most) return value;
  fprintf(stderr, "simulator: ignoring %s, which must be a whole number from %lld to %lld\n", name, least, most);
  return fallback;
}

// With KPL_SIM_DEBUG set, kernels get debug information and alignment checks, and each launch is traced.
static inline int sim_debugging(void) { return getenv("KPL_SIM_DEBUG") != NULL; }

#endif
