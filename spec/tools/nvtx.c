// Stands in for libnvToolsExt, and prints each call.
#include <stdio.h>

int nvtxRangePushA(const char *name) { return printf("push %s\n", name); }
int nvtxRangePop(void) { return puts("pop"); }
void nvtxMarkA(const char *name) { printf("mark %s\n", name); }
