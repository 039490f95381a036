// Our own declarations of what we use of libzip, so that a build needs none of its headers.
#ifndef KPL_SRC_IO_LIBZIP_H
#define KPL_SRC_IO_LIBZIP_H

#include <stdint.h>
#include <time.h>

typedef struct member_facts {
  uint64_t valid;
  const char *name;
  uint64_t index, size, stored_size;
  time_t time;
  uint32_t checksum;
  uint16_t method, encryption;
  uint32_t flags;
} member_facts;

typedef int64_t member_callback(void *state, void *data, uint64_t length, int command);

// Our name, theirs, the result and the parameters.
// clang-format off
#define ZIP_FUNCTIONS(X) \
  X(open, zip_open, void *, (const char *, int, int *)) \
  X(open_descriptor, zip_fdopen, void *, (int, int, int *)) \
  X(close, zip_close, int, (void *)) \
  X(discard, zip_discard, void, (void *)) \
  X(explain, zip_strerror, const char *, (void *)) \
  X(count, zip_get_num_entries, int64_t, (void *, uint32_t)) \
  X(describe, zip_stat_index, int, (void *, uint64_t, uint32_t, member_facts *)) \
  X(member_open, zip_fopen_index, void *, (void *, uint64_t, uint32_t)) \
  X(member_read, zip_fread, int64_t, (void *, void *, uint64_t)) \
  X(member_close, zip_fclose, int, (void *)) \
  X(member_explain, zip_file_strerror, const char *, (void *)) \
  X(source_create, zip_source_function, void *, (void *, member_callback *, void *)) \
  X(source_free, zip_source_free, void, (void *)) \
  X(add, zip_file_add, int64_t, (void *, const char *, void *, uint32_t)) \
  X(compress, zip_set_file_compression, int, (void *, uint64_t, int32_t, uint32_t))

// Our name, the value, and their name.
#define ZIP_CONSTANTS(X) \
  X(ARCHIVE_TRUNCATE, 8, ZIP_TRUNCATE) \
  X(NAME_IN_UTF8, 2048, ZIP_FL_ENC_UTF_8) \
  X(METHOD_STORE, 0, ZIP_CM_STORE) \
  X(METHOD_DEFLATE, 8, ZIP_CM_DEFLATE) \
  X(KNOWS_SIZE, 4, ZIP_STAT_SIZE) \
  X(SOURCE_OPEN, 0, ZIP_SOURCE_OPEN) \
  X(SOURCE_READ, 1, ZIP_SOURCE_READ) \
  X(SOURCE_CLOSE, 2, ZIP_SOURCE_CLOSE) \
  X(SOURCE_STAT, 3, ZIP_SOURCE_STAT) \
  X(SOURCE_ERROR, 4, ZIP_SOURCE_ERROR) \
  X(SOURCE_FREE, 5, ZIP_SOURCE_FREE) \
  X(SOURCE_FAILED, 5, ZIP_ER_READ)
// clang-format on

#endif
