// Keeps one copy of each piece of C, so that a launch can know a body by its address.
#include "src/source.h"
#include "jit/front/effects.h"

#include <stdlib.h>

enum { MAX_PARTS = 10 };

void source_free(void *pointer) {
  kpl_source *source = pointer;
  snippet_free(&source->snippet);
  free(source);
}

static digest key_of(digest text, bool composed, const kpl_source *const *others, int count) {
  digest pieces[2 + MAX_USES];
  pieces[0] = text;
  pieces[1] = (digest){composed, count};
  for (int n = 0; n < count; n++) pieces[2 + n] = others[n]->key;
  return digest_of(pieces, (2 + count) * sizeof *pieces);
}

// Takes over `snippet`. `others` are the libraries of a plain source, or the parts of a composed one.
static status keep(kpl_engine *engine, digest key, snippet *snippet, bool composed, const kpl_source *const *others,
                   int count, const kpl_source **result) {
  kpl_source *source = snippet->code.failed ? NULL : calloc(1, sizeof *source + count * sizeof *others);
  if (!source || !table_insert(&engine->sources, key, source)) {
    snippet_free(snippet);
    free(source);
    return NO_MEMORY_IN(engine);
  }
  *source = (kpl_source){.key = key, .snippet = *snippet, .composed = composed};
  source->loops = has_loop(text_string(&snippet->code));
  source->use = source->parts = (const kpl_source **)(source + 1);
  for (int n = 0; n < count; n++) source->use[n] = others[n];
  *(composed ? &source->part_count : &source->use_count) = count;
  *result = source;
  return OK;
}

status sources_check(kpl_engine *engine, const kpl_source *const *use, int count) {
  if (count < 0 || count > MAX_USES) return REFUSE(engine, "cannot use %d libraries; the limit is %d", count, MAX_USES);
  for (int n = 0; n < count; n++)
    if (!use || !use[n]) return REFUSE(engine, "library %d is missing", n + 1);
  return OK;
}

kpl_status kpl_source_create(kpl_engine *engine, const char *text, size_t length, const kpl_source *const *use,
                             int use_count, const kpl_source **source) {
  if (!text) return REFUSE(engine, "the source has no text");
  TRY(sources_check(engine, use, use_count));
  // What an #include names may have changed, so such text is known by what it expands to.
  const bool includes = memchr(text, '#', length) && memmem(text, length, "include", 7);
  digest key = key_of(digest_of(text, length), false, use, use_count);
  if (!includes && (*source = table_find(&engine->sources, key))) return OK;
  const place origin = engine_locate(engine);
  snippet snippet;
  TRY(snippet_make(text, length, &origin, &snippet, &engine->error));
  if (includes) key = key_of(digest_of(snippet.code.data, snippet.code.length), false, use, use_count);
  if (!(*source = table_find(&engine->sources, key))) return keep(engine, key, &snippet, false, use, use_count, source);
  snippet_free(&snippet);
  return OK;
}

status source_compose(kpl_engine *engine, const char *pattern, const kpl_source *const *parts, int part_count,
                      const kpl_source **source) {
  static const char ours[] = GENERATED_LINE;
  const digest key = key_of(digest_of(pattern, strlen(pattern)), true, parts, part_count);
  if ((*source = table_find(&engine->sources, key))) return OK;
  snippet snippet = {0};
  text *code = &snippet.code;
  text_put(code, ours);
  for (const char *at = pattern; *at; at++)
    if (*at == '$' && is_digit(at[1]) && at[1] - '0' < min64(part_count, MAX_PARTS))
      text_printf(code, "\n%s%s", text_string(&parts[*++at - '0']->snippet.code), ours);
    else
      text_append(code, at, 1);
  text_put(code, "\n");
  return keep(engine, key, &snippet, true, parts, part_count, source);
}
