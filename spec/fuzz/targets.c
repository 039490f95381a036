// The parsers that read what users and compilers give us, each with what must hold for any input.
#include "base/files.h"
#include "base/util.h"
#include "jit/diagnose.h"
#include "jit/front/snippet.h"
#include "spec/fuzz/fuzz.h"

#include <stdlib.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool refused(kpl_engine *engine, kpl_status status) {
  CHECK(status == KPL_OK || kpl_error(engine)[0]);
  return status != KPL_OK;
}

void keep_includes_in_folder(char *code) {
  if (!strstr(code, "include")) return;
  for (char *slash = code; (slash = strchr(slash, '/'));) *slash = '_';
}

// ---- .npy ----

// An input is a whole file; or, if it starts with a brace, a header's dictionary, which gets the rest around it.
static void write_npy(const char *input, size_t length) {
  text file = {0};
  const bool bare = input[0] == '{';
  if (bare)
    text_append(&file, (const char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)length, (char)(length >> 8)}, 10);
  text_append(&file, input, length);
  for (int n = 0; bare && n < 1024; n++) text_append(&file, (const char[]){(char)(n * 37)}, 1);
  CHECK(file_write("in.npy", text_string(&file), file.length));
  text_free(&file);
}

// What loads can be saved, and loads again as the same elements.
static bool run_npy(kpl_engine *engine, const char *input, size_t length) {
  kpl_view *first, *second;
  write_npy(input, length);
  if (refused(engine, kpl_load(engine, "in.npy", NULL, -1, &first))) return false;
  CHECK(kpl_save(engine, "out.npy", first) == KPL_OK && kpl_load(engine, "out.npy", NULL, -1, &second) == KPL_OK);
  const kpl_view_facts *a = kpl_view_describe(first), *b = kpl_view_describe(second);
  CHECK(a->type == b->type && a->rank == b->rank && memcmp(a->extents, b->extents, a->rank * sizeof *a->extents) == 0);
  CHECK(memcmp(a->data, b->data, a->size * a->type->size) == 0);
  kpl_release(first);
  kpl_release(second);
  return true;
}

// ---- Struct fields ----

static void check_layout(const kpl_type *type) {
  size_t end = 0;
  CHECK(type->size > 0 && type->size % type->alignment == 0);
  if (type->element) CHECK(type->size == type->count * type->element->size);
  for (int n = 0; type->fields && n < type->count; n++) {
    const kpl_field *field = &type->fields[n];
    CHECK(field->offset >= end && field->offset - end < field->type->alignment &&
          field->offset % field->type->alignment == 0);
    end = field->offset + field->type->size;
    check_layout(field->type);
  }
  CHECK(end <= type->size);
}

// Each struct is named "last", so the next input can hold it.
static bool run_struct(kpl_engine *engine, const char *input, size_t length) {
  const kpl_type *type, *again;
  (void)length;
  if (refused(engine, kpl_struct_create(engine, "last", input, NULL, &type))) return false;
  check_layout(type);
  if (!strstr(input, "last")) CHECK(kpl_struct_create(engine, "last", input, NULL, &again) == KPL_OK && again == type);
  return true;
}

// ---- Pool states ----

// A refused state changes nothing, and an accepted one is saved in a form that restores to itself.
static bool restores(kpl_engine *engine, const char *generator, const char *input, size_t length) {
  char before[KPL_POOL_STATE_SIZE], after[KPL_POOL_STATE_SIZE];
  kpl_pool *pool;
  CHECK(kpl_pool_create(engine, 42, generator, &pool) == KPL_OK && kpl_pool_save(engine, pool, before) == KPL_OK);
  const bool accepted = !refused(engine, kpl_pool_restore(engine, pool, input, length));
  if (accepted)
    CHECK(kpl_pool_save(engine, pool, before) == KPL_OK &&
          kpl_pool_restore(engine, pool, before, strlen(before)) == KPL_OK);
  CHECK(kpl_pool_save(engine, pool, after) == KPL_OK && same_string(before, after));
  kpl_release(pool);
  return accepted;
}

static bool run_pool(kpl_engine *engine, const char *input, size_t length) {
  const bool by_philox = restores(engine, "philox", input, length);
  return restores(engine, "xorshift64", input, length) || by_philox;
}

// ---- Compilers' logs ----

// An input is a body, a form feed and a log, in which @ stands for the body's name.
static bool run_log(kpl_engine *engine, const char *input, size_t length) {
  (void)engine, (void)length;
  char *body = strndup(input, strcspn(input, "\f"));
  CHECK(body);
  keep_includes_in_folder(body);
  text script = {0}, log = {0}, message = {0};
  text_printf(&script, "#include \"h\"\nrun([[\n%s]])\n", body);
  CHECK(file_write("h", script.data, script.length));
  const place launch = {"h", 2};
  snippet snippet;
  error error;
  CHECK(snippet_make(body, strlen(body), &launch, &snippet, &error) == OK);
  CHECK(starts_with(snippet.code.data, "#line 1 ") && snippet.code.data[snippet.code.length - 1] == '\n');
  for (const char *at = input + strlen(body); *at; at++)
    if (*at != '\f') text_put(&log, *at == '@' ? snippet.name : (char[]){*at, '\0'});

  explain_log(&(provenance){(const struct snippet *[]){&snippet}, 1, .launch = &launch}, text_string(&log), &message);
  CHECK(starts_with(text_string(&message), "h:") && message.length < 8192);
  const bool placed = strchr(message.data, '\n') != NULL;
  snippet_free(&snippet);
  text_free(&script), text_free(&log), text_free(&message);
  free(body);
  return placed;
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long seeds go on over lines
const fuzz_target fuzz_targets[] = {
    {"npy", run_npy,
     LIST("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }",
          "{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 0, 4)}",
          "{\"shape\": (), \"fortran_order\": False, \"descr\": \"|b1\"}",
          "{'descr': [('a', '>f4', (2, 3)), ('', '|V4'), (('t', 'b'), [('c', '|b1'), ('d', '<u8')], (2,))], "
          "'fortran_order': True, 'shape': (3, 2)}"),
     LIST("\x93NUMPY\x01", "\x93NUMPY\x03", "'descr': ", "'shape': ", "True", "[('n', ", ")]", "('e', '<i4'), ",
          ", (3,)", "1, ", "0, ", "(", ")", "'", "'|V1'", "'<c16'", "4294967296", "999999999999999999", "16384", "-1")},
    {"struct", run_struct,
     LIST("double pos[3], mass; int32_t id;", "bool on; /* c */ unsigned long long n // d\n; float m[2][3]",
          "struct last a[2]; char c;"),
     LIST("last ", "struct ", "double ", "long ", "unsigned ", "int8 ", "class", "kpl_", " x", "y,", ";", "[", "]",
          "[1]", "[2048]", "99999999999999999999", "/*", "*/", "//", "*", ":")},
    {"pool", run_pool,
     LIST("kpl-pool 1 philox 0000000000000007 0000000000000000 6d8af4cb2937baa9",
          "kpl-pool 1 xorshift64 0000000000000007 0000000000000000 6c00ae194713ad93"),
     LIST("philox", "xorshift64", "xorshift1024", " ", "\n", "=", "-", "0", "f", "18446744073709551616")},
    {"log", run_log,
     LIST("x(i) = y;\nz();\f@: In function 'f':\n@:1:8: error: 'y' undeclared [-Werror=x]\n@:2:1: note: here\n@:2:1: "
          "warning: w\n",
          "x(0.5) = 1;\fkpl-generated(5): error: static assertion failed with \"kpl.int64\"\n  detected during "
          "instantiation of \"f\" at line 1 of @\n",
          "f(1);\fg: In instantiation of 'f':\n@:1:1:   required from here\ng:5:7: error: call to 'kpl_arg_f' declared "
          "with attribute error: no\n",
          "#include \"h\"\n#pragma once\n#include <math.h>\nf(2);\fptxas fatal   : Unresolved extern function "
          "'_ZN10kpl_device1fEd'\n",
          "/* c */ g('}');\fk.c:(.text+0x6): undefined reference to `g'\n",
          "if (a[1]) {\r\n  b = \"\\\"\";\fg:1:1: error: expected '}'\n",
          "\xef\xbb\xbf\ta = 1\f    inlined from 'f' at g:8:47:\ng(1): error: expected a \";\"\n"),
     LIST("@", "@:", "@(", "\n", "\r", "\\", "\f", ":3:", "): ", "error: ", "note: ", "#error ", "#include ", "#if 0\n",
          "\"h\"", "<", "/*", "//", "{", "}", "(", "]", "'", "\"", "99999999999",
          "kpl_device::", "; did you mean 'kpl_", " at line ", " of ")},
    {"csv", run_csv, csv_seeds, csv_words},
    {"npz", run_npz, damage_seeds, damage_words},
    {"hdf5", run_hdf5, damage_seeds, damage_words},
    {"front", run_front, front_seeds, front_words},
    {NULL, NULL, NULL, NULL},
};
// NOLINTEND(bugprone-suspicious-missing-comma)
