// Our types as HDF5's, and back. For what HDF5 lacks we follow h5py: a bool is an enum of FALSE and TRUE, and a complex
// number a compound of r and i.
#include "src/data/type.h"
#include "src/io/hdf5_session.h"

// ---- To HDF5 ----

static hid number_type(hdf5_session *session, const kpl_type *type) {
  const hid *const by_size[][4] = {[KPL_BOOL] = {hdf5.int8},
                                   [KPL_SIGNED] = {hdf5.int8, hdf5.int16, hdf5.int32, hdf5.int64},
                                   [KPL_UNSIGNED] = {hdf5.uint8, hdf5.uint16, hdf5.uint32, hdf5.uint64},
                                   [KPL_FLOATING] = {NULL, hdf5.float32, hdf5.float32, hdf5.float64}};
  const hid base = *by_size[type->kind][__builtin_ctzll(type->size)];
  const hid made = kept(session, type->kind == KPL_BOOL ? hdf5.enum_create(base) : hdf5.type_copy(base));
  if (type->kind == KPL_BOOL) {
    called(session, hdf5.enum_add(made, "FALSE", &(int8_t){0}));
    called(session, hdf5.enum_add(made, "TRUE", &(int8_t){1}));
  }
  if (type->kind == KPL_FLOATING && type->size == 2) {
    called(session, hdf5.set_bit_fields(made, 15, 10, 5, 0, 10)); // the sign; the exponent and the mantissa, with sizes
    called(session, hdf5.set_size(made, 2));
    called(session, hdf5.set_bias(made, 15));
  }
  return made;
}

hid hdf5_type_of(hdf5_session *session, const kpl_type *type) {
  if (is_number(type)) return number_type(session, type);
  if (type->element) {
    int64_t extents[MAX_TYPE_DEPTH];
    int rank = 0;
    for (; type->element; type = type->element) extents[rank++] = type->count;
    return kept(session, hdf5.array_create(hdf5_type_of(session, type), rank, extents));
  }
  const hid made = kept(session, hdf5.type_create(HDF5_COMPOUND, type->size));
  for (int n = 0; n < type->count; n++) {
    const kpl_field *field = &type->fields[n];
    const char *name = type->kind != KPL_COMPLEX ? field->name : n ? "i" : "r";
    called(session, hdf5.member_add(made, name, field->offset, hdf5_type_of(session, field->type)));
  }
  return made;
}

// ---- From HDF5 ----

static status read_type(hdf5_session *session, hid stored, int depth, const kpl_type **type);

static const char *member_name(hdf5_session *session, hid stored, int n) {
  char *theirs = hdf5.member_name(stored, n);
  const char *name = theirs ? arena_copy(&session->arena, theirs, strlen(theirs)) : "";
  hdf5.free(theirs);
  return name;
}

static bool has_members(hdf5_session *session, hid stored, const char *first, const char *second) {
  return hdf5.member_count(stored) == 2 && same_string(member_name(session, stored, 0), first) &&
         same_string(member_name(session, stored, 1), second);
}

static status read_compound(hdf5_session *session, hid stored, int depth, const kpl_type **type) {
  kpl_engine *engine = session->engine;
  const int count = hdf5.member_count(stored);
  if (count < 1 || count > MAX_FIELDS) return REFUSE(engine, "a struct cannot have %d fields", count);
  const char **names = arena_allocate(&session->arena, count * sizeof(void *));
  const kpl_type **types = arena_allocate(&session->arena, count * sizeof(void *));
  if (!names || !types) return NO_MEMORY_IN(engine);
  for (int n = 0; n < count; n++) {
    names[n] = member_name(session, stored, n);
    TRY(read_type(session, kept(session, hdf5.member_type(stored, n)), depth + 1, &types[n]));
  }
  const bool is_complex = has_members(session, stored, "r", "i") && types[0] == types[1];
  *type = is_complex && types[0]->kind == KPL_FLOATING ? type_number(KPL_COMPLEX, 2 * types[0]->size) : NULL;
  if (*type) return OK;
  TRY(type_record(engine, names, types, count, type));
  if (struct_like(engine, *type)) *type = struct_like(engine, *type);
  return OK;
}

static status read_array(hdf5_session *session, hid stored, int depth, const kpl_type **type) {
  int64_t extents[HDF5_MAX_RANK];
  const int rank = hdf5.array_rank(stored);
  if (rank < 1 || rank > HDF5_MAX_RANK || hdf5.array_extents(stored, extents) < 0)
    return FAIL_IO(session->engine, "its type is damaged");
  TRY(read_type(session, kept(session, hdf5.type_base(stored)), depth + 1, type));
  for (int d = rank - 1; d >= 0; d--) TRY(type_array(session->engine, *type, extents[d], type));
  return OK;
}

static status read_type(hdf5_session *session, hid stored, int depth, const kpl_type **type) {
  kpl_engine *engine = session->engine;
  TRY(session->failure);
  if (depth == MAX_TYPE_DEPTH) return REFUSE(engine, "its type nests deeper than the limit of %d levels", depth);
  const size_t size = hdf5.type_size(stored);
  const int class = hdf5.type_class(stored);
  switch (class) {
  case HDF5_COMPOUND: return read_compound(session, stored, depth, type);
  case HDF5_ARRAY: return read_array(session, stored, depth, type);
  case HDF5_STRING: return REFUSE(engine, "a view cannot hold strings");
  case HDF5_FLOAT: *type = type_number(KPL_FLOATING, size); break;
  case HDF5_INTEGER:
  case HDF5_ENUM:
    *type = type_number(hdf5.type_sign(stored) == HDF5_UNSIGNED ? KPL_UNSIGNED : KPL_SIGNED, size);
    if (class == HDF5_ENUM && has_members(session, stored, "FALSE", "TRUE")) *type = type_number(KPL_BOOL, 1);
    break;
  default: return REFUSE(engine, "a view cannot hold references, lists of varying length, bit fields or opaque data");
  }
  return *type ? OK : REFUSE(engine, "a view cannot hold numbers of %zu bytes", size);
}

status type_of_hdf5(hdf5_session *session, hid stored, const kpl_type **type) {
  TRY(read_type(session, stored, 0, type));
  if ((*type)->kind == KPL_ARRAY)
    return REFUSE(session->engine, "a view cannot hold arrays, except as fields of a struct");
  if ((*type)->size <= MAX_STRUCT_BYTES) return OK;
  return REFUSE(session->engine, "its elements are over the limit of %d bytes", MAX_STRUCT_BYTES);
}
