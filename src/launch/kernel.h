// Loaded kernels, and the launch that asks for one.
#ifndef KPL_KERNEL_H
#define KPL_KERNEL_H

#include "jit/recipe.h"
#include "src/launch/command.h"

enum { MAX_PARAMS_BYTES = 32000 };

// A launch, checked and put in order.
typedef struct call {
  kpl_engine *engine;
  kpl_space *space;
  const kpl_launch *launch;
  const kpl_policy *policy;
  const kpl_reducer *reducer;
  int64_t count; // of items or teams
  form form;
  bool crossed;            // the views disagree about which dimension is fastest
  const kpl_view *leading; // the view that chose the loop order, or NULL
  int arg_count;
  const kpl_arg *args[KPL_MAX_ARGS]; // by name
  traits traits[KPL_MAX_ARGS];
  phrase label_room;
  const char *label; // NULL until call_label() is asked
} call;

typedef struct kernel {
  device *device;
  void *module, *main, *finish;
  form form;
  layout layout;
  bool wide, exact, prints;
  int scan_items;
  int64_t parts; // of a wide accumulator
  pace pace;
  char first_label[128];
  int snippet_count;
  const snippet *snippets[]; // the user's C
} kernel;

const char *call_label(call *call);
// The name of one of the policy's indices.
const char *call_index_name(const call *call, int d);
// The bytes that an argument takes among a kernel's parameters.
size_t argument_bytes(const kpl_arg *arg, const traits *traits);

// Compiles, or fetches from the cache, and loads. The engine's table owns the result.
status kernel_build(call *call, digest key, kernel **kernel);
void kernel_free(void *kernel);

#endif
