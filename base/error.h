// How every layer reports failure: a function returns a status, and leaves the words in an `error` that it was given.
#ifndef KPL_BASE_ERROR_H
#define KPL_BASE_ERROR_H

// These numbers are also the public KPL_OK and KPL_ERROR_* codes.
typedef int status;
enum { OK, BAD_ARGUMENT, NO_MEMORY, BAD_SOURCE, UNAVAILABLE, DEVICE_FAILED, IO_FAILED, KERNEL_FAILED };

// Of fixed size, so that running out of memory can be reported too.
typedef struct error {
  char message[4096];
} error;

// The arguments may point into the current message, so that a caller can add to it.
void error_write(error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// A macro, so that the compiler and the analyser see which status comes back.
#define FAIL(error, code, ...) (error_write(error, __VA_ARGS__), (code))
#define OUT_OF_MEMORY(error) FAIL(error, NO_MEMORY, "out of memory")

#define TRY(call)                  \
  do {                             \
    const status tried = (call);   \
    if (tried != OK) return tried; \
  } while (0)

#endif
