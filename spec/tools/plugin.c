// A Kokkos Tools plug-in that prints each callback. Like any tool it knows nothing of kpl, and has its own
// declarations.
//
//   PLUGIN_FENCING=none   asks for no fences
//   PLUGIN_FENCING=own    also fences for itself, when a kernel ends
//   PLUGIN_ANSWER=n       its answer for every integer, in place of the last candidate
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char name[64];
} space;

typedef struct {
  void (*fence)(uint32_t);
  void (*padding[31])(void);
} interface;

typedef union {
  int64_t integer;
  double real;
  char string[64];
} datum;

enum { REAL, INTEGER, STRING };
enum { SET, RANGE, UNBOUNDED };

typedef struct {
  int type, category, quantity;
  union {
    struct {
      size_t size;
      union {
        int64_t *integers;
        double *reals;
        char (*strings)[64];
      };
    } set;
    struct {
      datum lower, upper, step;
      bool open_lower, open_upper;
    } range;
  };
  void *ours;
} info;

typedef struct {
  size_t id;
  datum value;
  info *info;
} variable;

static interface host;
static uint64_t last_id = 1000; // unlike the host's own ids

static bool fencing_is(const char *mode) {
  const char *chosen = getenv("PLUGIN_FENCING");
  return chosen && strcmp(chosen, mode) == 0;
}

void kokkosp_init_library(int sequence, uint64_t version, uint32_t count, void *devices) {
  printf("init %d %" PRIu64 " %" PRIu32 " %s\n", sequence, version, count, devices ? "devices" : "null");
}

void kokkosp_request_tool_settings(uint32_t count, bool *settings) {
  printf("settings %" PRIu32 " %d\n", count, settings[0]);
  if (fencing_is("none") || fencing_is("own")) settings[0] = false;
}

void kokkosp_provide_tool_programming_interface(uint32_t count, interface given) {
  printf("interface %" PRIu32 "\n", count);
  host = given;
}

void kokkosp_parse_args(int argc, char **argv) {
  printf("args");
  for (int n = 1; n < argc; n++) printf(" [%s]", argv[n]);
  printf(" chain %s\n", getenv("KOKKOS_TOOLS_LIBS") ? getenv("KOKKOS_TOOLS_LIBS") : "unset");
}

void kokkosp_finalize_library(void) { puts("finalize"); }

#define PAIR(kind, is_kernel)                                                  \
  void kokkosp_begin_##kind(const char *name, uint32_t device, uint64_t *id) { \
    *id = ++last_id;                                                           \
    printf("begin_" #kind " %" PRIu64 " %" PRIu32 " %s\n", *id, device, name); \
  }                                                                            \
  void kokkosp_end_##kind(uint64_t id) {                                       \
    if ((is_kernel) && fencing_is("own")) host.fence(0);                       \
    printf("end_" #kind " %" PRIu64 "\n", id);                                 \
  }
PAIR(parallel_for, true)
PAIR(parallel_reduce, true)
PAIR(parallel_scan, true)
PAIR(fence, false)

void kokkosp_allocate_data(space memory, const char *name, const void *pointer, uint64_t size) {
  printf("allocate %s %s %" PRIu64 " %p\n", memory.name, name, size, pointer);
}

void kokkosp_deallocate_data(space memory, const char *name, const void *pointer, uint64_t size) {
  printf("deallocate %s %s %" PRIu64 " %p\n", memory.name, name, size, pointer);
}

void kokkosp_begin_deep_copy(space to, const char *to_name, const void *to_pointer, space from, const char *from_name,
                             const void *from_pointer, uint64_t size) {
  printf("begin_copy %s %s %p %s %s %p %" PRIu64 "\n", to.name, to_name, to_pointer, from.name, from_name, from_pointer,
         size);
}

void kokkosp_end_deep_copy(void) { puts("end_copy"); }
void kokkosp_push_profile_region(const char *name) { printf("push %s\n", name); }
void kokkosp_pop_profile_region(void) { puts("pop"); }
void kokkosp_profile_event(const char *name) { printf("mark %s\n", name); }
void kokkosp_declare_metadata(const char *key, const char *value) { printf("metadata %s %s\n", key, value); }

void kokkosp_create_profile_section(const char *name, uint32_t *id) {
  *id = 70 + (uint32_t)strlen(name);
  printf("create_section %s\n", name);
}
void kokkosp_start_profile_section(uint32_t id) { printf("start_section %" PRIu32 "\n", id); }
void kokkosp_stop_profile_section(uint32_t id) { printf("stop_section %" PRIu32 "\n", id); }
void kokkosp_destroy_profile_section(uint32_t id) { printf("destroy_section %" PRIu32 "\n", id); }

static void declare(const char *role, const char *name, size_t id, info *info) {
  printf("%s %s %zu: %d %d %d\n", role, name, id, info->type, info->category, info->quantity);
  info->ours = info;
}
void kokkosp_declare_input_type(const char *name, size_t id, info *info) { declare("input", name, id, info); }
void kokkosp_declare_output_type(const char *name, size_t id, info *info) { declare("output", name, id, info); }
void kokkosp_begin_context(size_t context) { printf("begin_context %zu\n", context); }
void kokkosp_end_context(size_t context, variable goal) { printf("end_context %zu\n", context + goal.id); }

static void choose_last(const info *info, datum *value) {
  if (info->quantity == RANGE) *value = info->range.upper;
  if (info->quantity != SET) return;
  const size_t last = info->set.size - 1;
  if (info->type == REAL) value->real = info->set.reals[last];
  if (info->type == INTEGER) value->integer = info->set.integers[last];
  if (info->type == STRING) memcpy(value->string, info->set.strings[last], sizeof value->string);
}

void kokkosp_request_values(size_t context, size_t input_count, const variable *inputs, size_t count,
                            variable *outputs) {
  printf("request %zu", context);
  for (size_t n = 0; n < input_count; n++) printf(" %zu=%" PRId64, inputs[n].id, inputs[n].value.integer);
  puts("");
  const char *answer = getenv("PLUGIN_ANSWER");
  for (size_t n = 0; n < count; n++) {
    if (outputs[n].info->ours != outputs[n].info) abort();
    choose_last(outputs[n].info, &outputs[n].value);
    if (answer && outputs[n].info->type == INTEGER) outputs[n].value.integer = strtol(answer, NULL, 10);
  }
}
