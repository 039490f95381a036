// Takes a signature that is written out by hand to a GPU's source and binary, with no engine, no view and no device.
//
//   kpl-chain cuda|hip ARCHITECTURE FOLDER     writes FOLDER/source and FOLDER/binary
#include "base/files.h"
#include "jit/generate.h"
#include "src/launch/arguments.h"

#include <stdio.h>

static const char code[] = "acc += a * x(i);";
static const c_type real = {.kind = C_FLOATING, .name = "double", .c_name = "double", .definition = "", .size = 8};

static signature scaled_sum(const snippet *body, arena *arena) {
  signature made = {.traits = {.pattern = PATTERN_REDUCE, .rank = 1}, .indices = {"i"}, .body = body};
  made.accumulator = &real;
  PUSH(arena, &made.leaves, (reducer_leaf){.path = "", .count = 1, .operation = "sum", .type = &real});
  PUSH(arena, &made.parameters, (parameter){.kind = &scalar_kind.in_kernel, .number = 0, .name = "a", .type = &real});
  const argument_traits dense = {.rank = 1, .unit = 0, .exclusive = true};
  PUSH(arena, &made.parameters,
       (parameter){.kind = &view_kind.in_kernel, .number = 1, .name = "x", .traits = dense, .type = &real});
  return made;
}

static status save(const char *folder, const char *name, const text *contents, error *error) {
  char path[PATH_MAX];
  const bool saved = path_join(path, folder, name) && file_write(path, contents->data, contents->length);
  return saved ? OK : FAIL(error, IO_FAILED, "cannot write %s", name);
}

int main(int count, char **words) {
  if (count != 4) return 2;
  const compiler *compiler = same_string(words[1], "cuda") ? cuda_backend.compiler : hip_backend.compiler;
  error error = {""};
  arena arena = {0};
  text source = {0}, binary = {0}, log = {0};
  snippet body;
  if (snippet_make(code, strlen(code), &(place){0}, &body, &error) != OK) return 1;

  const signature signature = scaled_sum(&body, &arena);
  const effects *effects = effects_of(&signature, true, &arena);
  const schedule schedule = choose_schedule(&signature, effects, (traversal){0}, true, 0, &arena);
  generate_source(&signature, effects, &schedule, compiler, &source);
  status result = save(words[3], "source", &source, &error);
  if (result == OK) result = compiler->compile(words[2], schedule.math, source.data, &binary, &log, &error);
  if (result == OK) result = save(words[3], "binary", &binary, &error);

  if (result != OK) fprintf(stderr, "%s%s\n", error.message, text_string(&log));
  text_free(&source);
  text_free(&binary);
  text_free(&log);
  snippet_free(&body);
  arena_free(&arena);
  return result != OK;
}
