// Reads and writes the dictionary of a .npy file: {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }
//
// The reader descends through the Python literal. As it meets each number of an element, it notes where the file keeps
// it; once the type is whole, a second walk adds where we keep it. Loading is then a copy from one offset to the other.
#include "src/io/npy_header.h"
#include "src/data/type.h"
#include "src/names.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { NATIVE = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', MAX_STORED_SIZE = 4 * MAX_STRUCT_BYTES };

static const char kind_letters[] = {
    [KPL_BOOL] = 'b', [KPL_SIGNED] = 'i', [KPL_UNSIGNED] = 'u', [KPL_FLOATING] = 'f', [KPL_COMPLEX] = 'c'};

// One character more than a name may have, so that check_name sees when it is too long.
typedef char string[MAX_NAME_LENGTH + 2];

typedef struct parser {
  kpl_engine *engine;
  const char *at;
  npy_header *header; // its `stored_size` and `numbers` grow as the dtype is read
  int depth;
} parser;

// ---- Python's literals ----

static bool accept(parser *parser, const char *token) {
  while (is_blank(*parser->at)) parser->at++;
  if (!starts_with(parser->at, token)) return false;
  parser->at += strlen(token);
  return true;
}

static status damaged(const parser *parser, const char *wanted) {
  int length = 0;
  while (length < 20 && parser->at[length] >= ' ' && parser->at[length] <= '~') length++;
  return FAIL(&parser->engine->error, IO_FAILED, "its header is damaged: expected %s at \"%.*s\"", wanted, length,
              parser->at);
}

static status expect(parser *parser, const char *token) { return accept(parser, token) ? OK : damaged(parser, token); }

// Steps over the comma after an item, which the last item need not have.
static status end_item(parser *parser, const char *closer) {
  return accept(parser, ",") || starts_with(parser->at, closer) ? OK : damaged(parser, closer);
}

static status read_string(parser *parser, string result) {
  result[0] = '\0';
  accept(parser, "u"); // Python 2
  const char quote = *parser->at, *end = quote == '\'' || quote == '"' ? strchr(parser->at + 1, quote) : NULL;
  if (!end) return damaged(parser, "a string");
  snprintf(result, sizeof(string), "%.*s", (int)min64(end - parser->at - 1, sizeof(string) - 1), parser->at + 1);
  parser->at = end + 1;
  return OK;
}

static status read_extent(parser *parser, int64_t *extent) {
  const size_t digits = strspn(parser->at, "0123456789");
  if (digits == 0 || digits > 18) return damaged(parser, "an extent");
  *extent = strtoll(parser->at, NULL, 10);
  parser->at += digits;
  accept(parser, "L"); // Python 2
  return OK;
}

static status read_shape(parser *parser, int64_t extents[KPL_MAX_RANK], int *rank) {
  TRY(expect(parser, "("));
  for (*rank = 0; !accept(parser, ")"); ++*rank) {
    int64_t extent = 0;
    TRY(read_extent(parser, &extent));
    if (*rank == KPL_MAX_RANK) return REFUSE(parser->engine, "its rank is over the limit of %d", KPL_MAX_RANK);
    extents[*rank] = extent;
    TRY(end_item(parser, ")"));
  }
  return OK;
}

// ---- Dtypes ----

static status read_dtype(parser *parser, const kpl_type **type);

static status occupy(parser *parser, int64_t count, size_t size) {
  size_t *used = &parser->header->stored_size;
  if (size && (uint64_t)count > (MAX_STORED_SIZE - *used) / size)
    return REFUSE(parser->engine, "its elements are over the limit of %d bytes", MAX_STRUCT_BYTES);
  *used += count * size;
  return OK;
}

// Such as '<f8'. Padding, which is '|V4', gives a NULL type.
static status read_number(parser *parser, bool is_padding, const kpl_type **type) {
  static const struct {
    char letter;
    const char *words;
  } foreign[] = {{'c', "complex numbers other than complex64 and complex128"},
                 {'O', "pickled Python objects"},
                 {'S', "strings"},
                 {'U', "strings"},
                 {'M', "dates"},
                 {'m', "time spans"},
                 {'f', "floating-point numbers other than float16, float32 and float64"}};
  string code;
  TRY(read_string(parser, code));
  const char *letter = code + (code[0] && strchr("<>|=", code[0]));
  const bool has_size = *letter && letter[1] && strspn(letter + 1, "0123456789") == strlen(letter + 1);
  const int64_t size = has_size ? strtoll(letter + 1, NULL, 10) : 0;
  *type = NULL;
  if (is_padding && *letter == 'V') return occupy(parser, size, 1);
  const char *kind = memchr(kind_letters, *letter, sizeof kind_letters);
  if (size && kind) *type = type_number(kind - kind_letters, size);
  for (int n = 0; !*type && n < COUNT_OF(foreign); n++)
    if (*letter == foreign[n].letter)
      return REFUSE(parser->engine, "a view cannot hold %s (dtype '%s')", foreign[n].words, code);
  if (!*type) return REFUSE(parser->engine, "a view cannot hold the dtype '%s'", code);

  const bool swapped = size > 1 && code[0] == (NATIVE == '<' ? '>' : '<');
  const int parts = (*type)->kind == KPL_COMPLEX ? 2 : 1; // each has its bytes swapped by itself
  for (int part = 0; part < parts; part++) {
    const npy_number number = {parser->header->stored_size, 0, size / parts, swapped, *letter == 'b'};
    PUSH(&parser->header->arena, &parser->header->numbers, number);
    TRY(occupy(parser, 1, size / parts));
  }
  return OK;
}

// Makes an array of the latest field, which starts at the offset `start` and with the number `first`.
static status repeat_field(parser *parser, size_t start, int first, int64_t count, const kpl_type **type) {
  npy_header *header = parser->header;
  const size_t size = header->stored_size - start;
  const int each = header->numbers.count - first;
  if (*type) TRY(type_array(parser->engine, *type, count, type));
  if (count < 1) return damaged(parser, "some padding");
  TRY(occupy(parser, count - 1, size));
  for (int64_t n = each; n < count * each && !header->arena.failed; n++) {
    npy_number next = header->numbers.items[first + n - each];
    next.in_file += size;
    PUSH(&header->arena, &header->numbers, next);
  }
  return OK;
}

// What ends a field or an array: a dtype, perhaps a shape, and the closing parenthesis. As in `'<f8', (3,))`.
static status read_repeated(parser *parser, bool is_padding, const kpl_type **type) {
  const size_t start = parser->header->stored_size;
  const int first = parser->header->numbers.count;
  TRY(is_padding ? read_number(parser, true, type) : read_dtype(parser, type));
  TRY(end_item(parser, ")"));
  if (accept(parser, ")")) return OK;
  int64_t extents[KPL_MAX_RANK] = {0};
  int rank = 1;
  TRY(is_digit(*parser->at) ? read_extent(parser, extents) : read_shape(parser, extents, &rank));
  for (int d = rank - 1; d >= 0; d--) TRY(repeat_field(parser, start, first, extents[d], type));
  TRY(end_item(parser, ")"));
  return expect(parser, ")");
}

// Such as ('pos', '<f8', (3,)).
static status read_field(parser *parser, string name, const kpl_type **type) {
  TRY(expect(parser, "("));
  const bool has_title = accept(parser, "(");
  TRY(read_string(parser, name));
  if (has_title) {
    TRY(expect(parser, ","));
    TRY(read_string(parser, name));
    TRY(expect(parser, ")"));
  }
  TRY(expect(parser, ","));
  return read_repeated(parser, !name[0], type);
}

typedef struct fields {
  string strings[MAX_FIELDS + 1];
  const char *names[MAX_FIELDS + 1];
  const kpl_type *types[MAX_FIELDS + 1];
} fields;

static status read_fields(parser *parser, fields *fields, const kpl_type **type) {
  int count = 0;
  while (count <= MAX_FIELDS && !accept(parser, "]")) {
    TRY(read_field(parser, fields->strings[count], &fields->types[count]));
    TRY(end_item(parser, "]"));
    fields->names[count] = fields->strings[count];
    count += fields->types[count] != NULL;
  }
  TRY(type_record(parser->engine, fields->names, fields->types, count, type));
  if ((*type)->size > MAX_STRUCT_BYTES)
    return REFUSE(parser->engine, "its elements are over the limit of %d bytes", MAX_STRUCT_BYTES);
  // The format has no place for a struct's name.
  if (struct_like(parser->engine, *type)) *type = struct_like(parser->engine, *type);
  return OK;
}

static status read_struct(parser *parser, const kpl_type **type) {
  fields *fields = malloc(sizeof *fields);
  const status result = fields ? read_fields(parser, fields, type) : NO_MEMORY_IN(parser->engine);
  free(fields);
  return result;
}

// A number; a list of fields; or an array, such as ('<f4', (2,)).
static status read_dtype(parser *parser, const kpl_type **type) {
  const bool is_struct = accept(parser, "[");
  if (!is_struct && !accept(parser, "(")) return read_number(parser, false, type);
  if (parser->depth == MAX_TYPE_DEPTH)
    return REFUSE(parser->engine, "its dtype nests deeper than the limit of %d levels", MAX_TYPE_DEPTH);
  parser->depth++;
  const status result = is_struct ? read_struct(parser, type) : read_repeated(parser, false, type);
  parser->depth--;
  return result;
}

// Gives each number its offset in our own layout, and returns the number after those of `type`.
static npy_number *place_numbers(npy_number *next, const kpl_type *type, size_t offset) {
  if (is_number(type)) {
    next->in_memory = offset;
    return next + 1;
  }
  for (int64_t n = 0; n < type->count; n++)
    next = type->element ? place_numbers(next, type->element, offset + n * type->element->size)
                         : place_numbers(next, type->fields[n].type, offset + type->fields[n].offset);
  return next;
}

status npy_parse(kpl_engine *engine, const char *dictionary, npy_header *header) {
  parser parser = {engine, dictionary, header, 0};
  bool has_order = false, has_shape = false;
  header->type = NULL;
  TRY(expect(&parser, "{"));
  while (!accept(&parser, "}")) {
    const struct parser at_key = parser;
    string key;
    TRY(read_string(&parser, key));
    TRY(expect(&parser, ":"));
    if (same_string(key, "descr") && !header->type) {
      TRY(read_dtype(&parser, &header->type));
    } else if (same_string(key, "fortran_order") && !has_order) {
      header->fortran_order = accept(&parser, "True");
      if (!header->fortran_order && !accept(&parser, "False")) return damaged(&parser, "True or False");
      has_order = true;
    } else if (same_string(key, "shape") && !has_shape) {
      TRY(read_shape(&parser, header->extents, &header->rank));
      has_shape = true;
    } else {
      return damaged(&at_key, "one each of descr, fortran_order and shape");
    }
    TRY(end_item(&parser, "}"));
  }
  if (!header->type || !has_order || !has_shape)
    return FAIL(&engine->error, IO_FAILED, "its header is damaged: it lacks descr, fortran_order or shape");
  if (header->type->kind == KPL_ARRAY) return REFUSE(engine, "a view cannot hold arrays, except as fields of a struct");
  if (header->arena.failed) return NO_MEMORY_IN(engine);
  const npy_number *end = place_numbers(header->numbers.items, header->type, 0);
  assert(end == header->numbers.items + header->numbers.count);
  return OK;
}

// ---- Writing, as NumPy does ----

static void put_shape(text *out, const int64_t *extents, int rank) {
  text_put(out, "(");
  for (int d = 0; d < rank; d++) text_printf(out, "%s%" PRId64, d ? ", " : "", extents[d]);
  text_put(out, rank == 1 ? ",)" : ")");
}

static void put_dtype(text *out, const kpl_type *type) {
  if (is_number_or_complex(type))
    return text_printf(out, "'%c%c%zu'", type->size == 1 ? '|' : NATIVE, kind_letters[type->kind], type->size);
  for (int n = 0; n < type->count; n++) {
    int64_t extents[MAX_TYPE_DEPTH];
    int rank = 0;
    const kpl_type *element = type->fields[n].type;
    for (; element->element; element = element->element) extents[rank++] = element->count;
    text_printf(out, "%s('%s', ", n ? ", " : "[", type->fields[n].name);
    put_dtype(out, element);
    if (rank) {
      text_put(out, ", ");
      put_shape(out, extents, rank);
    }
    text_put(out, ")");
  }
  text_put(out, "]");
}

void npy_format(const npy_header *header, text *dictionary) {
  text_put(dictionary, "{'descr': ");
  put_dtype(dictionary, header->type);
  text_printf(dictionary, ", 'fortran_order': %s, 'shape': ", header->fortran_order ? "True" : "False");
  put_shape(dictionary, header->extents, header->rank);
  text_put(dictionary, ", }");
  // Room for the slowest extent to grow to 21 digits, so that other programs can append in place.
  const int slowest = header->fortran_order ? header->rank - 1 : 0;
  if (header->rank) text_printf(dictionary, "%*s", 21 - snprintf(NULL, 0, "%" PRId64, header->extents[slowest]), "");
}
