// The steps that every save shares.
#include "base/unicode.h"
#include "src/data/type.h"
#include "src/io/io.h"

#include <strings.h>

static status write_draft(kpl_engine *engine, const char *path, file_writer *write, const void *data) {
  draft draft;
  if (!draft_open(&draft, path, 0666)) return FAIL_BY_ERRNO(engine);
  remove_dead_drafts(&draft);
  const status result = write(engine, &draft, data);
  if (result == OK) return draft_publish(&draft, true) ? OK : FAIL_BY_ERRNO(engine);
  draft_abandon(&draft);
  return result;
}

status save_file(kpl_engine *engine, const char *path, const kpl_view *view, file_writer *write, const void *data) {
  if (!path || !*path) return REFUSE(engine, "saving needs a path");
  TRY(engine_forbid_recording(engine, "save a view"));
  const status result = write_draft(engine, path, write, data);
  if (result == OK) return OK;
  if (!view) return FAIL(&engine->error, result, "cannot save %s: %s", path, engine->error.message);
  return FAIL(&engine->error, result, "cannot save view '%s' as %s: %s", view->facts.label, path,
              engine->error.message);
}

status write_bytes(kpl_engine *engine, const draft *draft, const void *bytes, size_t count) {
  return write_all(draft->descriptor, bytes, count) ? OK : FAIL_BY_ERRNO(engine);
}

status write_text(kpl_engine *engine, const draft *draft, text *text) {
  if (text->failed) return NO_MEMORY_IN(engine);
  TRY(write_bytes(engine, draft, text->data, text->length));
  text_truncate(text, 0);
  return OK;
}

// XML can hold no other.
static bool is_printable_utf8(const char *name) {
  for (int length; *name; name += length) {
    const uint32_t point = decode_utf8(name, &length);
    if (point < ' ' || (point >= 0xfffd && point <= 0xffff)) return false;
  }
  return true;
}

static status check_entry(kpl_engine *engine, const kpl_entry *entry, bool takes_values, table *seen) {
  const char *name = entry->name;
  if (!name || !*name) return REFUSE(engine, "a name is empty");
  if (!is_printable_utf8(name)) return REFUSE(engine, "the name '%s' has a control character, or is not UTF-8", name);
  const digest key = digest_of(name, strlen(name));
  if (table_find(seen, key)) return REFUSE(engine, "the name '%s' is given twice", name);
  if (!table_insert(seen, key, engine)) return NO_MEMORY_IN(engine);
  if (!entry->view) {
    const bool is_value = entry->string || (entry->type && entry->value && is_number_or_complex(entry->type));
    if (takes_values && is_value) return OK;
    return REFUSE(engine, "'%s' must be a view%s", name, takes_values ? ", a number or a string" : "");
  }
  if (entry->view->object.engine != engine) return REFUSE(engine, "view '%s' belongs to another engine", name);
  return entry->view->facts.type->kind == KPL_ARRAY ? REFUSE(engine, "the elements of '%s' are arrays", name) : OK;
}

status check_entries(kpl_engine *engine, const kpl_entry *entries, int count, bool takes_values) {
  if (count < 0 || (count && !entries)) return REFUSE(engine, "the entries are missing");
  table seen = {0};
  status result = OK;
  for (int n = 0; n < count && result == OK; n++) result = check_entry(engine, &entries[n], takes_values, &seen);
  table_free(&seen, NULL);
  return result;
}

status take_supply(const kpl_supplier *supplier, const kpl_view *view, const int64_t *start, const int64_t *extents,
                   void *elements) {
  if (supplier->supply(supplier->data, view, start, extents, elements)) return OK;
  return FAIL_IO(view->object.engine, "the elements of view '%s' were not supplied", view->facts.label);
}

bool has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, extension) == 0;
}
