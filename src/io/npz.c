// NumPy's .npz files, which are zip archives with a .npy file for each array. libzip does the archive.
#include "src/io/libzip.h"
#include "src/io/npy.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { ZIP_CONSTANTS(LIBRARY_CONSTANT) };
static struct { ZIP_FUNCTIONS(LIBRARY_MEMBER) } zip;

library zip_library = {
    .title = "libzip",
    .files = (const char *const[]){"libzip.so.5", "libzip.so.4", NULL},
    .symbols = (const char *const[]){ZIP_FUNCTIONS(LIBRARY_SYMBOL) NULL},
    .functions = &zip,
    .package = "Debian's libzip-dev, or the like",
};

static const char suffix[] = ".npy";
enum { SUFFIX_BYTES = sizeof suffix - 1, MOST_DEFLATION = 1032, LONGEST_NAME = UINT16_MAX - SUFFIX_BYTES };

// ---- Saving ----

typedef struct archive_request {
  const kpl_entry *entries;
  int count;
  bool compress;
} archive_request;

// libzip pulls the members' bytes, one member after another, while it closes the archive.
typedef struct member {
  kpl_view *view;
  npy_array array;
  const char *bytes; // that have been encoded, and not yet pulled
  size_t count;
  uint64_t size;
  status *failure; // of any member
} member;

static status start_member(member *member) {
  TRY(npy_start_encoding(member->view->object.engine, member->view, &member->array));
  member->bytes = member->array.head.data;
  member->count = member->array.head.length;
  member->size = member->count + member->view->facts.size * member->array.header.stored_size;
  return OK;
}

static int64_t pull(member *member, void *data, uint64_t length) {
  if (!member->count) *member->failure = npy_encode(&member->array, &member->bytes, &member->count);
  if (*member->failure != OK) return -1;
  const int64_t count = min64((int64_t)length, (int64_t)member->count);
  memcpy(data, member->bytes, count);
  member->bytes += count;
  member->count -= count;
  return count;
}

static int64_t serve_member(void *state, void *data, uint64_t length, int command) {
  member *member = state;
  switch (command) {
  case SOURCE_OPEN: *member->failure = start_member(member); return *member->failure == OK ? 0 : -1;
  case SOURCE_READ: return pull(member, data, length);
  case SOURCE_CLOSE: npy_close(&member->array); return 0;
  case SOURCE_STAT:
    ((member_facts *)data)->valid = KNOWS_SIZE;
    ((member_facts *)data)->size = member->size;
    return sizeof(member_facts);
  case SOURCE_ERROR: memcpy(data, (int[]){SOURCE_FAILED, 0}, 2 * sizeof(int)); return 2 * sizeof(int);
  case SOURCE_FREE: return 0;
  default: return -1;
  }
}

static status add_member(kpl_engine *engine, void *archive, const char *name, member *member, bool compress) {
  if (strlen(name) > LONGEST_NAME) return REFUSE(engine, "a name is over the limit of %d bytes", LONGEST_NAME);
  const status measured = start_member(member);
  npy_close(&member->array);
  TRY(measured);
  text file = {0};
  text_printf(&file, "%s%s", name, suffix);
  void *source = file.failed ? NULL : zip.source_create(archive, serve_member, member);
  const int64_t index = source ? zip.add(archive, file.data, source, NAME_IN_UTF8) : -1;
  text_free(&file);
  if (!source) return NO_MEMORY_IN(engine);
  if (index < 0) zip.source_free(source);
  enum { LEVEL = 6 }; // NumPy's
  if (index < 0 || zip.compress(archive, index, compress ? METHOD_DEFLATE : METHOD_STORE, compress ? LEVEL : 0) < 0)
    return FAIL_IO(engine, "%s", zip.explain(archive));
  return OK;
}

static status write_members(kpl_engine *engine, const char *path, const archive_request *request, member *members) {
  void *archive = zip.open(path, ARCHIVE_TRUNCATE, &(int){0});
  if (!archive) return FAIL_BY_ERRNO(engine);
  status result = OK;
  for (int n = 0; n < request->count && result == OK; n++) {
    members[n] = (member){.view = request->entries[n].view, .failure = &result};
    result = add_member(engine, archive, request->entries[n].name, &members[n], request->compress);
  }
  if (result == OK && zip.close(archive) == 0) return OK;
  if (result == OK) result = FAIL_IO(engine, "%s", zip.explain(archive));
  zip.discard(archive);
  for (int n = 0; n < request->count; n++) npy_close(&members[n].array);
  return result;
}

static status write_npz(kpl_engine *engine, draft *draft, const void *data) {
  const archive_request *request = data;
  TRY(check_entries(engine, request->entries, request->count, false));
  if (!request->count) return REFUSE(engine, "there is no view to save");
  if (!draft->temporary[0]) return FAIL_IO(engine, "it is not a regular file");
  TRY(library_open(&zip_library, &engine->error));
  member *members = calloc(request->count, sizeof *members);
  const status result = members ? write_members(engine, draft->temporary, request, members) : NO_MEMORY_IN(engine);
  free(members);
  TRY(result);
  // libzip has put a file of its own in the draft's place, and that is the one to flush.
  const int written = open(draft->temporary, O_RDONLY | O_CLOEXEC);
  if (written < 0) return FAIL_BY_ERRNO(engine);
  close(draft->descriptor);
  draft->descriptor = written;
  return OK;
}

kpl_status kpl_save_npz(kpl_engine *engine, const char *path, const kpl_entry *entries, int count, bool compress) {
  return save_file(engine, path, NULL, write_npz, &(archive_request){entries, count, compress});
}

// ---- Loading ----

static status read_from_member(const byte_source *source, void *bytes, size_t count, size_t *got) {
  for (*got = 0; *got < count;) {
    const int64_t done = zip.member_read(source->from, (char *)bytes + *got, min64((int64_t)(count - *got), 1 << 30));
    if (done < 0) return FAIL_IO(source->engine, "it is damaged: %s", zip.member_explain(source->from));
    if (done == 0) break;
    *got += done;
  }
  return OK;
}

// libzip tests the checksum when it reaches the end.
static status read_to_end(byte_source *source) {
  char bytes[1 << 16];
  for (size_t got = 1; got; source->left -= (int64_t)got) TRY(read_from_member(source, bytes, sizeof bytes, &got));
  return source->left == 0 ? OK : FAIL_IO(source->engine, "it is damaged: its length is not as the archive says");
}

// With no `name`, it only checks the bytes.
static status read_member(loading *loading, void *archive, const member_facts *facts, const char *name) {
  byte_source source = {loading->engine, zip.member_open(archive, facts->index, 0), read_from_member,
                        (int64_t)facts->size};
  if (!source.from) return FAIL_IO(loading->engine, "%s", zip.explain(archive));
  status result = name ? npy_decode(loading, name, &source) : OK;
  if (result == OK) result = read_to_end(&source);
  zip.member_close(source.from);
  return result;
}

static status load_member(loading *loading, void *archive, const member_facts *facts, const char *name) {
  if (same_string(name, facts->name)) return REFUSE(loading->engine, "it is not a .npy file");
  if (facts->method != METHOD_STORE && facts->method != METHOD_DEFLATE)
    return FAIL_IO(loading->engine, "it is compressed in a way that NumPy does not use");
  const uint64_t most = facts->stored_size * (facts->method == METHOD_STORE ? 1 : MOST_DEFLATION);
  if (facts->stored_size > (uint64_t)loading->length || facts->size > most)
    return FAIL_IO(loading->engine, "it is damaged: the archive is too small to hold %s",
                   phrase_of_bytes(facts->size).text);
  if (loading->options.into) TRY(read_member(loading, archive, facts, NULL));
  const status result = read_member(loading, archive, facts, name);
  // Damage to a header can look like a type that no view holds, which would only be left out.
  if (result == BAD_ARGUMENT && !loading->options.into) TRY(read_member(loading, archive, facts, NULL));
  return result;
}

static status load_members(loading *loading, void *archive, text *name, text *names) {
  const char *wanted = loading->options.name;
  for (int64_t n = 0, count = zip.count(archive, 0); n < count; n++) {
    member_facts facts;
    if (zip.describe(archive, n, 0, &facts) != 0) return FAIL_IO(loading->engine, "%s", zip.explain(archive));
    const char *dot = strrchr(facts.name, '.');
    text_truncate(name, 0);
    text_append(name, facts.name, strlen(facts.name) - (dot && same_string(dot, suffix) ? SUFFIX_BYTES : 0));
    if (name->failed) return NO_MEMORY_IN(loading->engine);
    list_name(names, text_string(name), name->length);
    if (wanted && !same_string(wanted, text_string(name))) continue;
    TRY(settle_entry(loading, text_string(name), load_member(loading, archive, &facts, text_string(name))));
    if (wanted) return OK;
  }
  return wanted ? refuse_name(loading, names) : OK;
}

status load_npz(loading *loading) {
  TRY(library_open(&zip_library, &loading->engine->error));
  void *archive = loading->length ? zip.open_descriptor(loading->file, 0, &(int){0}) : NULL;
  if (!archive) return FAIL_IO(loading->engine, "it is not a .npz file, or it is truncated or damaged");
  loading->file = -1; // libzip has closed it
  text name = {0}, names = {0};
  const status result = load_members(loading, archive, &name, &names);
  text_free(&name);
  text_free(&names);
  zip.discard(archive);
  return result;
}
