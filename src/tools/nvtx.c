// Passes labels to NVTX, so that Nsight shows them on its timeline.
#include "src/tools/tools.h"

#include <dlfcn.h>
#include <pthread.h>

static struct {
  int (*push)(const char *name);
  int (*pop)(void);
  void (*mark)(const char *name);
} nvtx;

static void find_library(void) {
  static const char *const files[] = {"libnvToolsExt.so.1", "libnvtx3interop.so.1"};
  void *library = NULL;
  for (int n = 0; n < COUNT_OF(files) && !library; n++) library = dlopen(files[n], RTLD_NOW | RTLD_LOCAL);
  if (!library) return;
  nvtx.push = dlsym(library, "nvtxRangePushA");
  nvtx.pop = dlsym(library, "nvtxRangePop");
  nvtx.mark = dlsym(library, "nvtxMarkA");
}

static void hear(void *data, const kpl_event *event) {
  (void)data;
  switch (event->kind) {
  case KPL_BEGIN_PARALLEL_FOR:
  case KPL_BEGIN_PARALLEL_REDUCE:
  case KPL_BEGIN_PARALLEL_SCAN:
  case KPL_PUSH_REGION: nvtx.push(event->name); break;
  case KPL_MARK: nvtx.mark(event->name); break;
  default: nvtx.pop();
  }
}

status nvtx_enable(kpl_engine *engine, bool wanted) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  kpl_listener **listener = &engine->tools->nvtx;
  if (!wanted) {
    tools_detach(engine, *listener);
    *listener = NULL;
    return OK;
  }
  pthread_once(&once, find_library);
  if (*listener || !nvtx.push || !nvtx.pop || !nvtx.mark) return OK;
  return tools_attach(engine, KPL_KERNELS | KPL_REGIONS | KPL_MARKS, hear, NULL, listener);
}
