// The readers of CSV, .npz and HDF5 files.
#include "base/files.h"
#include "base/util.h"
#include "spec/fuzz/fuzz.h"

#include <stdlib.h>

static kpl_contents *load(kpl_engine *engine, const char *path, kpl_load_options options) {
  kpl_contents *contents = NULL;
  options.size = sizeof options;
  CHECK(kpl_load_file(engine, path, &options, &contents) == KPL_OK || kpl_error(engine)[0]);
  return contents;
}

// ---- CSV ----

// What loads can be saved, and loads again with the same numbers and names.
bool run_csv(kpl_engine *engine, const char *input, size_t length) {
  CHECK(file_write("in.csv", input, length));
  const char *const columns[] = {"x", "t"};
  kpl_release(load(engine, "in.csv", (kpl_load_options){.format = KPL_CSV, .columns = columns, .column_count = 2}));
  kpl_contents *first = load(engine, "in.csv", (kpl_load_options){.format = KPL_CSV});
  if (!first) return false;
  int count, count_again;
  const kpl_entry *entries = kpl_contents_entries(first, &count);
  const kpl_view_facts *a = kpl_view_describe(entries[0].view);
  const char **names = calloc(count, sizeof *names);
  CHECK(names && (count == 1 || count - 1 == a->extents[1]));
  for (int n = 1; n < count; n++) names[n - 1] = entries[n].string;
  CHECK(kpl_save_csv(engine, "out.csv", entries[0].view, count > 1 ? names : NULL, count - 1) == KPL_OK);
  kpl_contents *second = load(engine, "out.csv", (kpl_load_options){.format = KPL_CSV});
  CHECK(second);
  const kpl_entry *again = kpl_contents_entries(second, &count_again);
  const kpl_view_facts *b = kpl_view_describe(again[0].view);
  CHECK(count == count_again && a->extents[0] == b->extents[0] && a->extents[1] == b->extents[1]);
  for (int n = 1; n < count; n++) CHECK(same_string(entries[n].string, again[n].string));
  const double *x = a->data, *y = b->data;
  for (int64_t n = 0; n < a->size; n++) CHECK(x[n] == y[n] || (x[n] != x[n] && y[n] != y[n]));
  free(names);
  kpl_release(first);
  kpl_release(second);
  return true;
}

const char *const csv_seeds[] = {"t,x\n0,1.5\n1,-2e3\n",
                                 "\xef\xbb\xbfResults;;\r\n\"a;\"\"b\";'=c\r\n1,5;2\r\n;\r\n3;NA\r\n",
                                 "# x y\n 1.0D-3  2.5-100 # first\n\n3 4\n", "a\tb\t\n1\t\t\n2\t3\t\n", NULL};
const char *const csv_words[] = {",", ";",   "\t",   " ",    "\n", "\r",    "\"",    "'", "#", " # ",
                                 "%", "nan", "#N/A", "-inf", "=",  "1,234", "1.234", "D", "|", NULL};

// ---- .npz and HDF5 ----

// HDF5 1.10 leaks the header of an object whose checksum is wrong.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) { return "leak:libhdf5"; }

// Mutation would not find its way through their checksums. So an input is a list of offsets in a good file, and the
// byte at each is changed.
static void write_damaged(const char *path, const char *input) {
  text file = {0};
  CHECK(file_read(path, 1 << 20, &file));
  for (char *at = (char *)input; *(at += strcspn(at, "0123456789"));) {
    const unsigned long long offset = strtoull(at, &at, 10);
    file.data[offset % file.length] ^= (char)(1 + offset / file.length % 255);
  }
  CHECK(file_write("damaged", file.data, file.length));
  text_free(&file);
}

// A load that fails leaves `into` as it was.
static bool survives_damage(kpl_engine *engine, kpl_format format, const char *input) {
  static const double ours[6] = {1, 2, 3, 4, 5, 6}, zeros[6] = {0};
  const kpl_type *type;
  kpl_view *view;
  CHECK(kpl_type_get(engine, "double", &type) == KPL_OK);
  const kpl_view_options options = {.size = sizeof options, .begins = (const int64_t[]){-1, 0}};
  CHECK(kpl_view_create(engine, type, 2, (const int64_t[]){2, 3}, &options, &view) == KPL_OK);
  CHECK(kpl_view_write(engine, view, ours) == KPL_OK);
  const kpl_entry entries[] = {{.name = "g/u", .view = view}, {.name = "t", .type = type, .value = ours}};
  CHECK((format == KPL_NPZ ? kpl_save_npz(engine, "good", entries, 1, strlen(input) % 2)
                           : kpl_save_hdf5(engine, "good", entries, 2)) == KPL_OK);
  write_damaged("good", input);
  kpl_release(load(engine, "damaged", (kpl_load_options){.format = format}));
  CHECK(kpl_view_write(engine, view, zeros) == KPL_OK);
  kpl_contents *contents = load(engine, "damaged", (kpl_load_options){.format = format, .name = "g/u", .into = view});
  const double *now = kpl_view_describe(view)->data;
  for (int n = 0; n < COUNT_OF(ours) && (!contents || format == KPL_NPZ); n++)
    CHECK(now[n] == (contents ? ours[n] : 0));
  const bool accepted = contents;
  kpl_release(contents);
  kpl_release(view);
  return accepted;
}

bool run_npz(kpl_engine *engine, const char *input, size_t length) {
  (void)length;
  return survives_damage(engine, KPL_NPZ, input);
}

bool run_hdf5(kpl_engine *engine, const char *input, size_t length) {
  (void)length;
  return survives_damage(engine, KPL_HDF5, input);
}

const char *const damage_seeds[] = {"none", "no change", NULL};
const char *const damage_words[] = {" ", "1", "27", "305", "4096", NULL};
