// Types: the fixed numbers, and the arrays and structs that an engine makes from them, each with its layout and its C.
//
// An engine keeps one copy of each type, so equal types are the same pointer. A type is known by three hashes of its
// members, each blind to more than the last: `key` tells types apart, `spelling` names them in generated C, and
// `anatomy` matches the nameless records of a file to a declared struct.
#include "src/data/type.h"
#include "src/names.h"
#include "src/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define NUMBER_KEY(kind, size) \
  { (kind) + 1, size }
#define NUMBER(word, T, what, wrapping, digits, ...)                                              \
  [ROW_##word] = {{{.name = #word,                                                                \
                    .kind = KPL_##what,                                                           \
                    .size = sizeof(T),                                                            \
                    .alignment = _Alignof(T),                                                     \
                    .count = KPL_##what == KPL_COMPLEX ? 2 : 0,                                   \
                    .fields = KPL_##what == KPL_COMPLEX ? complex_parts[sizeof(T) == 16] : NULL}, \
                   .key = NUMBER_KEY(KPL_##what, sizeof(T)),                                      \
                   .c_name = #T,                                                                  \
                   .definition = "",                                                              \
                   .spelling = NUMBER_KEY(KPL_##what, sizeof(T)),                                 \
                   .anatomy = NUMBER_KEY(KPL_##what, sizeof(T))},                                 \
                  {__VA_ARGS__}},
#define ROW(word, ...) ROW_##word,
#define PARTS(T)                                                                               \
  {                                                                                            \
    {"re", &numbers[ROW_##T].type.facts, 0}, { "im", &numbers[ROW_##T].type.facts, sizeof(T) } \
  }

enum { NUMBER_TYPES(ROW) };
static const kpl_field complex_parts[2][2];

static const struct {
  type type;
  const char *aliases[8]; // ends with NULL
} numbers[] = {NUMBER_TYPES(NUMBER)};

static const kpl_field complex_parts[2][2] = {PARTS(float), PARTS(double)};

_Static_assert(KPL_BOOL == (int)NUMBER_BOOL && KPL_SIGNED == (int)NUMBER_SIGNED &&
                   KPL_UNSIGNED == (int)NUMBER_UNSIGNED && KPL_FLOATING == (int)NUMBER_FLOATING &&
                   KPL_COMPLEX == (int)NUMBER_COMPLEX,
               "the kinds must agree");

const kpl_type *type_number(kpl_kind kind, size_t size) {
  for (int n = 0; n < COUNT_OF(numbers); n++)
    if (numbers[n].type.facts.kind == kind && numbers[n].type.facts.size == size) return &numbers[n].type.facts;
  return NULL;
}

const kpl_type *type_named(const char *name) {
  for (int n = 0; n < COUNT_OF(numbers); n++) {
    const type *number = &numbers[n].type;
    if (same_string(name, number->facts.name) || same_string(name, number->c_name)) return &number->facts;
  }
  for (int n = 0; n < COUNT_OF(numbers); n++)
    for (const char *const *alias = numbers[n].aliases; *alias; alias++)
      if (same_string(name, *alias)) return &numbers[n].type.facts;
  return NULL;
}

kpl_status kpl_type_get(kpl_engine *engine, const char *name, const kpl_type **type) {
  *type = name ? type_named(name) : NULL;
  if (*type) return OK;
  return REFUSE(engine,
                "unknown type '%.80s'; the types are double, float, half, complex64, complex128, bool, int8 to int64 "
                "and uint8 to uint64",
                name ? name : "");
}

const kpl_field *field_named(const kpl_type *type, const char *name, size_t length) {
  for (int n = 0; type->fields && n < type->count; n++)
    if (strlen(type->fields[n].name) == length && !memcmp(type->fields[n].name, name, length)) return &type->fields[n];
  return NULL;
}

// ---- C for a type ----

static phrase tagged(const char *prefix, const type *type) {
  phrase result;
  snprintf(result.text, sizeof result.text, "%s%016" PRIx64, prefix, type->spelling.low);
  return result;
}

// By its tag, since C++ would not let a member have the name of a typedef that the struct uses.
static void declare(text *c, const kpl_type *of, const char *name) {
  text_printf(c, "%s%s %s", of->kind == KPL_STRUCT ? "struct " : "", type_of(of)->c_name, name);
}

static void define(text *c, const type *type) {
  const kpl_type *facts = &type->facts;
  const phrase guard = tagged("KPL_HAS_", type);
  if (is_number_or_complex(facts) || strstr(text_string(c), guard.text)) return;
  if (facts->element) define(c, type_of(facts->element));
  for (int n = 0; facts->fields && n < facts->count; n++) define(c, type_of(facts->fields[n].type));

  text_printf(c, "#ifndef %s\n#define %s\n", guard.text, guard.text);
  if (!starts_with(type->c_name, "kpl_"))
    text_printf(
        c,
        "#ifdef KPL_NAMED_%s\n#error this kernel uses two different structs named %s\n#endif\n#define KPL_NAMED_%s\n",
        type->c_name, type->c_name, type->c_name);
  text_put(c, "typedef ");
  if (facts->element) {
    declare(c, facts->element, type->c_name);
    text_printf(c, "[%" PRId64 "];\n", facts->count);
  } else {
    text_printf(c, "struct %s {\n", type->c_name);
    for (int n = 0; facts->fields && n < facts->count; n++) {
      text_put(c, "  ");
      declare(c, facts->fields[n].type, facts->fields[n].name);
      text_put(c, ";\n");
    }
    text_printf(c, "} %s;\n", type->c_name);
  }
  text_put(c, "#endif\n");
}

// ---- Making types ----

static void mix(digest *into, digest more) { *into = digest_of((digest[]){*into, more}, 2 * sizeof more); }
static digest digest_of_name(const char *name) { return digest_of(name, strlen(name)); }

// `label` tells a field's name, or an array's length.
static void add_member(type *whole, digest label, const kpl_type *facts) {
  const type *member = type_of(facts);
  mix(&whole->key, label);
  mix(&whole->key, member->key);
  mix(&whole->spelling, label);
  mix(&whole->spelling, member->spelling);
  mix(&whole->anatomy, label);
  mix(&whole->anatomy, member->anatomy);
  whole->depth = (int)max64(whole->depth, member->depth + 1);
  whole->facts.alignment = max64(whole->facts.alignment, facts->alignment);
}

static const char *keep(char **room, const char *string) {
  const char *kept = *room;
  *room = stpcpy(*room, string) + 1;
  return kept;
}

// One block holds the type, its fields and its strings.
static type *copy_of(const type *model) {
  const int count = model->facts.fields ? (int)model->facts.count : 0;
  size_t bytes = strlen(model->facts.name) + strlen(model->c_name) + strlen(model->definition) + 3;
  for (int n = 0; n < count; n++) bytes += strlen(model->facts.fields[n].name) + 1;
  type *made = malloc(sizeof *made + count * sizeof(kpl_field) + bytes);
  if (!made) return NULL;
  kpl_field *fields = (kpl_field *)(made + 1);
  char *room = (char *)(fields + count);
  *made = *model;
  made->facts.fields = count ? fields : NULL;
  made->facts.name = keep(&room, model->facts.name);
  made->c_name = keep(&room, model->c_name);
  made->definition = keep(&room, model->definition);
  for (int n = 0; n < count; n++) {
    fields[n] = model->facts.fields[n];
    fields[n].name = keep(&room, fields[n].name);
  }
  return made;
}

// The engine's one type that equals `model`, whose `c_name` is NULL if it is nameless.
static status intern(kpl_engine *engine, type model, const kpl_type **result) {
  if (model.depth > MAX_TYPE_DEPTH)
    return REFUSE(engine, "structs and arrays nest deeper than the limit of %d levels", MAX_TYPE_DEPTH);
  *result = table_find(&engine->types, model.key);
  if (*result) return OK;
  const phrase c_name = tagged("kpl_type_", &model);
  if (!model.c_name) model.c_name = c_name.text;
  text c = {0};
  define(&c, &model);
  model.definition = text_string(&c);
  type *made = c.failed ? NULL : copy_of(&model);
  text_free(&c);
  if (made && table_insert(&engine->types, made->key, made)) {
    *result = &made->facts;
    return OK;
  }
  free(made);
  return NO_MEMORY_IN(engine);
}

void type_free(void *type) { free(type); }

// Far enough from overflow that sizes can be added and rounded freely.
static const int64_t max_type_bytes = INT64_C(1) << 48;

status type_array(kpl_engine *engine, const kpl_type *element, int64_t count, const kpl_type **result) {
  if (count < 1) return REFUSE(engine, "an array needs at least 1 element, not %" PRId64, count);
  if (count > max_type_bytes / (int64_t)element->size)
    return REFUSE(engine, "an array of %" PRId64 " %s is too large", count, element->name);
  // As in C, the outermost length comes first.
  const char *name = element->name, *lengths = name + strlen(name);
  for (const kpl_type *inner = element; inner->element && lengths; inner = inner->element)
    lengths = memrchr(name, '[', lengths - name);
  if (!lengths) lengths = name;
  phrase spelled;
  snprintf(spelled.text, sizeof spelled.text, "%.*s[%" PRId64 "]%s", (int)(lengths - name), name, count, lengths);

  type model = {.facts = {spelled.text, KPL_ARRAY, element->size * count, .count = count, .element = element}};
  add_member(&model, (digest){count, 0}, element);
  return intern(engine, model, result);
}

static status check_shared_name(kpl_engine *engine, const char *role, const char *name) {
  TRY(check_name(engine, role, name));
  if (!is_cxx_keyword(name)) return OK;
  return REFUSE(engine, "'%s' is not a valid %s name: it is a keyword of C++, which GPU kernels are compiled as", name,
                role);
}

// Gives each field its natural alignment, as every one of our compilers does.
static status lay_out(kpl_engine *engine, const char *const *names, const kpl_type *const *types, int count,
                      kpl_field fields[MAX_FIELDS], type *model) {
  if (count < 1) return REFUSE(engine, "there are no fields");
  if (count > MAX_FIELDS) return REFUSE(engine, "there are more fields than the limit of %d", MAX_FIELDS);
  *model = (type){.facts = {.kind = KPL_STRUCT, .alignment = 1, .count = count, .fields = fields}};
  int64_t end = 0;
  for (int n = 0; n < count; n++) {
    TRY(check_shared_name(engine, "field", names[n]));
    for (int earlier = 0; earlier < n; earlier++)
      if (same_string(names[earlier], names[n])) return REFUSE(engine, "two fields are named '%s'", names[n]);
    fields[n] = (kpl_field){names[n], types[n], round_up(end, types[n]->alignment)};
    end = fields[n].offset + types[n]->size;
    add_member(model, digest_of_name(names[n]), types[n]);
  }
  model->facts.size = round_up(end, model->facts.alignment);
  return end > max_type_bytes ? REFUSE(engine, "the fields are too large") : OK;
}

status type_record(kpl_engine *engine, const char *const *names, const kpl_type *const *types, int count,
                   const kpl_type **result) {
  kpl_field fields[MAX_FIELDS];
  type model;
  TRY(lay_out(engine, names, types, count, fields, &model));
  phrase spelled;
  int length = 0, shown = 0;
  for (; shown < count && length < 100; shown++)
    length += sprintf(spelled.text + length, "%s%s", shown ? ", " : "{", names[shown]);
  sprintf(spelled.text + length, "%s}", shown < count ? ", ..." : "");
  model.facts.name = spelled.text;
  return intern(engine, model, result);
}

// ---- Structs with names ----

// Beside its types, the engine's table holds pointers to the latest struct of each name and of each anatomy.
static digest pointer_key(digest about) { return (digest){~about.low, about.high}; }

static const kpl_type **pointer_for(kpl_engine *engine, digest about) {
  const kpl_type **pointer = table_find(&engine->types, pointer_key(about));
  if (pointer) return pointer;
  pointer = calloc(1, sizeof *pointer);
  if (pointer && table_insert(&engine->types, pointer_key(about), pointer)) return pointer;
  free(pointer);
  return NULL;
}

static const kpl_type *latest(const kpl_engine *engine, digest about) {
  const kpl_type **pointer = table_find(&engine->types, pointer_key(about));
  return pointer ? *pointer : NULL;
}

const kpl_type *struct_named(const kpl_engine *engine, const char *name) {
  return latest(engine, digest_of_name(name));
}
const kpl_type *struct_like(const kpl_engine *engine, const kpl_type *record) {
  return latest(engine, type_of(record)->anatomy);
}

status type_struct(kpl_engine *engine, const char *name, const kpl_source *copy, const char *const *names,
                   const kpl_type *const *types, int count, const kpl_type **result) {
  kpl_field fields[MAX_FIELDS];
  type model;
  TRY(check_shared_name(engine, "struct", name));
  TRY(lay_out(engine, names, types, count, fields, &model));
  if (model.facts.size > MAX_STRUCT_BYTES)
    return REFUSE(engine, "its %zu bytes are over the limit of %d", model.facts.size, MAX_STRUCT_BYTES);
  model.facts.name = model.c_name = name;
  model.copy = copy;
  mix(&model.spelling, digest_of_name(name));
  mix(&model.key, digest_of_name(name));
  if (copy) mix(&model.key, copy->key);

  const kpl_type **by_name = pointer_for(engine, digest_of_name(name)),
                 **by_anatomy = pointer_for(engine, model.anatomy);
  if (!by_name || !by_anatomy) return NO_MEMORY_IN(engine);
  TRY(intern(engine, model, result));
  *by_name = *by_anatomy = *result;
  return OK;
}
