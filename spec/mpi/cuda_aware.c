// Preloaded, it takes device pointers as a CUDA-aware MPI does: only with a context current, and only of memory that
// can be shared between processes. It prints a line for each, and moves the bytes through the host.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 1024, MEMORY_TYPE = 2, ON_DEVICE = 2 };

static void *driver(const char *name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

static void need(int code, const char *what) {
  if (code == 0) return;
  fprintf(stderr, "%s failed with %d\n", what, code);
  exit(1);
}

static int is_on_device(const void *pointer, int bytes) {
  int (*describe)(unsigned, int *, void **, const void *) = driver("cuPointerGetAttributes");
  int (*share)(void *, const void *) = driver("cuIpcGetMemHandle");
  int type = 0;
  need(describe(1, (int[]){MEMORY_TYPE}, (void *[]){&type}, pointer), "describing a pointer");
  if (type != ON_DEVICE) return 0;
  need(bytes > MAX_BYTES || share((char[64]){0}, pointer), "sharing device memory");
  puts("direct");
  return 1;
}

static void copy(void *to, const void *from, int bytes) {
  int (*start)(void *, const void *, size_t, void *) = driver("cuMemcpyAsync");
  int (*wait)(void *) = driver("cuStreamSynchronize");
  need(start(to, from, bytes, NULL) || wait(NULL), "a copy");
}

int MPIX_Query_cuda_support(void) { return 1; }

// kpl sends only bytes, and waits for one message before it sends the next.
int MPI_Isend(const void *data, int bytes, MPI_Datatype type, int to, int tag, MPI_Comm group, MPI_Request *request) {
  static char staged[MAX_BYTES];
  if (!is_on_device(data, bytes)) return PMPI_Isend(data, bytes, type, to, tag, group, request);
  copy(staged, data, bytes);
  return PMPI_Isend(staged, bytes, type, to, tag, group, request);
}

// There is at most one such receive at a time, and kpl ends it with MPI_Testall.
static struct {
  MPI_Request *request;
  void *data;
  int bytes;
  char staged[MAX_BYTES];
} pending;

int MPI_Irecv(void *data, int bytes, MPI_Datatype type, int from, int tag, MPI_Comm group, MPI_Request *request) {
  if (!is_on_device(data, bytes)) return PMPI_Irecv(data, bytes, type, from, tag, group, request);
  pending.request = request;
  pending.data = data;
  pending.bytes = bytes;
  return PMPI_Irecv(pending.staged, bytes, type, from, tag, group, request);
}

int MPI_Testall(int count, MPI_Request *requests, int *done, MPI_Status *statuses) {
  const int code = PMPI_Testall(count, requests, done, statuses);
  if (pending.request && *pending.request == MPI_REQUEST_NULL) {
    copy(pending.data, pending.staged, pending.bytes);
    pending.request = NULL;
  }
  return code;
}

int MPI_Recv(void *data, int bytes, MPI_Datatype type, int from, int tag, MPI_Comm group, MPI_Status *status) {
  char staged[MAX_BYTES];
  if (!is_on_device(data, bytes)) return PMPI_Recv(data, bytes, type, from, tag, group, status);
  const int code = PMPI_Recv(staged, bytes, type, from, tag, group, status);
  copy(data, staged, bytes);
  return code;
}
