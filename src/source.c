// Keeps one copy of each piece of C, so that a launch can know a body by its address.
#include "src/source.h"
#include "src/data/type.h"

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

static const void *copy_list(char **room, const void *items, int count) {
  const size_t bytes = count * sizeof(void *);
  *room += bytes;
  return count ? memcpy(*room - bytes, items, bytes) : NULL;
}

// Takes over the snippet of `model`, whose lists are the caller's.
static status keep(kpl_engine *engine, kpl_source *model, const kpl_source **result) {
  const int pointers = model->use_count + model->part_count + model->struct_count;
  kpl_source *source = model->snippet.code.failed ? NULL : malloc(sizeof *source + pointers * sizeof(void *));
  if (!source || !table_insert(&engine->sources, model->key, source)) {
    snippet_free(&model->snippet);
    free(source);
    return NO_MEMORY_IN(engine);
  }
  char *room = (char *)(source + 1);
  *source = *model;
  source->use = copy_list(&room, model->use, model->use_count);
  source->parts = copy_list(&room, model->parts, model->part_count);
  source->structs = copy_list(&room, model->structs, model->struct_count);
  *result = source;
  return OK;
}

status sources_check(kpl_engine *engine, const kpl_source *const *use, int count) {
  if (count < 0 || count > MAX_USES) return REFUSE(engine, "cannot use %d libraries; the limit is %d", count, MAX_USES);
  for (int n = 0; n < count; n++)
    if (!use || !use[n]) return REFUSE(engine, "library %d is missing", n + 1);
  return OK;
}

static digest mix(digest a, digest b) { return digest_of((digest[]){a, b}, 2 * sizeof a); }

static digest key_of_plain(const char *prelude, digest text, const kpl_library_options *options) {
  if (*prelude) text = mix(text, digest_of(prelude, strlen(prelude)));
  for (int n = 0; n < options->struct_count; n++) text = mix(text, type_of(options->structs[n])->key);
  return key_of(text, false, options->use, options->use_count);
}

static void prepend(const char *prelude, text *code) {
  text whole = {.failed = code->failed};
  text_printf(&whole, GENERATED_LINE "%s%s", prelude, text_string(code));
  text_free(code);
  *code = whole;
}

status source_create(kpl_engine *engine, const char *prelude, const char *text, size_t length,
                     const kpl_library_options *options, const kpl_source **source) {
  if (!text) return REFUSE(engine, "the source has no text");
  TRY(sources_check(engine, options->use, options->use_count));
  kpl_source model = {.use_count = options->use_count,
                      .use = options->use,
                      .struct_count = options->struct_count,
                      .structs = options->structs};
  // What an #include names may have changed, so such text is known by what it expands to.
  const bool includes = memchr(text, '#', length) && memmem(text, length, "include", 7);
  model.key = key_of_plain(prelude, digest_of(text, length), options);
  *source = includes ? NULL : table_find(&engine->sources, model.key);
  if (*source) return OK;
  const place origin = engine_locate(engine);
  TRY(snippet_make(text, length, &origin, &model.snippet, &engine->error));
  if (includes)
    model.key = key_of_plain(prelude, digest_of(model.snippet.code.data, model.snippet.code.length), options);
  *source = table_find(&engine->sources, model.key);
  if (*source) {
    snippet_free(&model.snippet);
    return OK;
  }
  if (*prelude) prepend(prelude, &model.snippet.code);
  return keep(engine, &model, source);
}

kpl_status kpl_source_create(kpl_engine *engine, const char *text, size_t length, const kpl_source *const *use,
                             int use_count, const kpl_source **source) {
  return source_create(engine, "", text, length, &(kpl_library_options){.use = use, .use_count = use_count}, source);
}

status source_compose(kpl_engine *engine, const char *pattern, const kpl_source *const *parts, int part_count,
                      const kpl_source **source) {
  static const char ours[] = GENERATED_LINE;
  const digest key = key_of(digest_of(pattern, strlen(pattern)), true, parts, part_count);
  if ((*source = table_find(&engine->sources, key))) return OK;
  kpl_source model = {.key = key, .composed = true, .part_count = part_count, .parts = parts};
  text *code = &model.snippet.code;
  text_put(code, ours);
  for (const char *at = pattern; *at; at++)
    if (*at == '$' && is_digit(at[1]) && at[1] - '0' < min64(part_count, MAX_PARTS))
      text_printf(code, "\n%s%s", text_string(&parts[*++at - '0']->snippet.code), ours);
    else
      text_append(code, at, 1);
  text_put(code, "\n");
  return keep(engine, &model, source);
}
