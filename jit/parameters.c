// A kernel's parameters are one struct, `kpl_params`, and then a pointer for each view. The pointers stand apart so
// that each can be `restrict`. Everything that belongs to argument N has a name that ends in N, such as kpl_p3.
#include "jit/parameters.h"
#include "jit/accumulator.h"
#include "jit/passes/streaming.h"
#include "jit/user_code.h"

// With all that a slice of it could be.
static void declare_ref_type(writer *writer, const c_type *element, int rank) {
  if (rank > 1) declare_ref_type(writer, element, reaches(writer->effects, "kpl_slice") ? rank - 1 : 1);
  const char *name = element->name;
  WRITE(writer, "#ifndef KPL_HAS_REF%d_%s\n#define KPL_HAS_REF%d_%s\n", rank, name, rank, name);
  if (rank == 1) WRITE(writer, "KPL_DECLARE_KIN(%s)\n", name);
  WRITE(writer, "KPL_DECLARE_REF(%s, %s, %d)\n#endif\n", name, element->c_name, rank);
}

static bool is_defined(const writer *writer, const c_type *type) {
  return is_c_half(type) ? writer->effects->has_half : !is_c_complex(type) || writer->effects->has_complex;
}

static void declare_span_types(writer *writer) {
  const signature *signature = writer->signature;
  FOR_EACH (type, signature->span_types) {
    if (is_defined(writer, *type)) declare_ref_type(writer, *type, 1);
  }
  WRITE(writer, "#define KPL_SPAN_TYPES(X)");
  FOR_EACH (type, signature->span_types) {
    if (is_defined(writer, *type)) WRITE(writer, " X(kpl_ref1_%s, %s)", (*type)->name, spell_type(writer, *type));
  }
  WRITE(writer, "\n");
}

static void declare_types(writer *writer) {
  const signature *signature = writer->signature;
  FOR_EACH (parameter, signature->parameters) {
    if (!parameter->type) continue;
    text_put(writer->out, parameter->type->definition);
    if (parameter->kind->is_indexed || parameter->kind->is_list)
      declare_ref_type(writer, parameter->type, kept_rank(&parameter->traits));
  }
  FOR_EACH (type, signature->structs) text_put(writer->out, (*type)->definition);
  FOR_EACH (ref, signature->refs) {
    text_put(writer->out, ref->element->definition);
    declare_ref_type(writer, ref->element, ref->rank);
    WRITE(writer, "typedef kpl_ref%d_%s %s;\n", ref->rank, ref->element->name, ref->name);
  }
  if (reaches(writer->effects, "kpl_span")) declare_span_types(writer);
  declare_accumulator(writer);
}

// The four ways in which skeletons list the pointers.
typedef enum pointer_list { OF_ENTRY_POINT, OF_FUNCTION, IN_CALL, FROM_ARRAY } pointer_list;

const char *ref_type_of(writer *writer, const parameter *parameter) {
  return arena_printf(&writer->arena, "kpl_ref%d_%s", kept_rank(&parameter->traits), parameter->type->name);
}

static const char *pointee_of(writer *writer, const parameter *parameter) {
  return parameter->kind->is_list ? ref_type_of(writer, parameter) : parameter->type->c_name;
}

// A CPU's first thread adds to a scatter's view, and each other thread to a copy.
static const char *own_copy_of(writer *writer, const parameter *parameter) {
  if (!has_role(parameter, SCATTER_ROLE) || !has_thread_copies(parameter->traits.method)) return "";
  return arena_printf(&writer->arena,
                      "kpl_worker ? (void *)(kpl_p->kpl_copies%d + (kpl_worker - 1) * kpl_p->kpl_span%d) : ",
                      parameter->number, parameter->number);
}

bool is_only_read(const writer *writer, const parameter *view) {
  return view->traits.exclusive && writer->schedule->restricts_inputs &&
         !writer->effects->arguments[view->number].is_written;
}

static bool is_restricted(const writer *writer, const parameter *parameter) {
  return (parameter->traits.exclusive && writer->schedule->restricts) || is_only_read(writer, parameter);
}

static void define_pointer_list(writer *writer, const char *head, pointer_list list) {
  int place = 0;
  WRITE(writer, "#define %s", head);
  FOR_EACH (parameter, writer->signature->parameters) {
    if (!parameter->kind->has_pointer) continue;
    const bool restricted = list == OF_ENTRY_POINT && is_restricted(writer, parameter);
    if (list == IN_CALL)
      WRITE(writer, ", kpl_p%d", parameter->number);
    else if (list == FROM_ARRAY)
      WRITE(writer, ", %skpl_pointers[%d]", own_copy_of(writer, parameter), place++);
    else
      WRITE(writer, ", %s *%s kpl_p%d", pointee_of(writer, parameter), restricted ? "restrict" : "", parameter->number);
  }
  if (writer->schedule->sums && list == FROM_ARRAY) WRITE(writer, ", kpl_pointers[%d]", place);
  if (writer->schedule->sums && list != FROM_ARRAY) WRITE(writer, ", %skpl_sums", list == IN_CALL ? "" : "void *");
  WRITE(writer, "\n");
}

void declare_parameters(writer *writer) {
  declare_types(writer);
  WRITE(writer, "typedef struct kpl_params {\n  kpl_plan plan;\n");
  FOR_EACH (parameter, writer->signature->parameters) {
    if (parameter->kind->declare_fields) parameter->kind->declare_fields(writer, parameter);
  }
  WRITE(writer, "} kpl_params;\n");
  define_pointer_list(writer, "KPL_POINTERS ", OF_ENTRY_POINT);
  define_pointer_list(writer, "KPL_CONTEXT const kpl_params *kpl_p", OF_FUNCTION);
  define_pointer_list(writer, "KPL_PASS kpl_p", IN_CALL);
  define_pointer_list(writer, "KPL_UNPACK ", FROM_ARRAY);
}

const char *spell_type(writer *writer, const c_type *type) {
  const bool is_named_struct = type->kind == C_STRUCT && !starts_with(type->c_name, "kpl_");
  return is_named_struct ? arena_printf(&writer->arena, "struct %s", type->c_name) : type->c_name;
}

void declare_shape(writer *writer, const parameter *parameter) {
  WRITE(writer, "  int64_t kpl_arg%d[%d][3];\n", parameter->number, kept_rank(&parameter->traits));
}

static bool is_tile(const parameter *parameter) {
  return has_role(parameter, SCRATCH_ROLE) && parameter->traits.length;
}
static int tile_extent(const parameter *scratch, int d) { return (int)(scratch->traits.length >> 8 * d & UINT8_MAX); }

int64_t tile_stride(const parameter *scratch, int d) {
  return d + 1 < scratch->traits.rank ? tile_extent(scratch, d + 1) * tile_stride(scratch, d + 1) : 1;
}

static void declare_ref(writer *writer, const parameter *parameter, const char *name) {
  enum { STRIDE, EXTENT, BEGIN };
  const int n = parameter->number, rank = kept_rank(&parameter->traits);
  WRITE(writer, "const %s kpl_view%d = {kpl_p%d", ref_type_of(writer, parameter), n, n);
  for (int fact = STRIDE; fact <= BEGIN; fact++) {
    for (int d = 0; d < rank; d++) {
      WRITE(writer, d ? ", " : ", {");
      if (fact == STRIDE && d == parameter->traits.unit)
        WRITE(writer, "1");
      else if (is_tile(parameter))
        WRITE(writer, "%d",
              fact == STRIDE   ? (int)tile_stride(parameter, d)
              : fact == EXTENT ? tile_extent(parameter, d)
                               : 0);
      else
        WRITE(writer, "kpl_p->kpl_arg%d[%d][%d]", n, d, fact);
    }
    WRITE(writer, "}");
  }
  WRITE(writer, ", %d, 0}, %s = kpl_view%d;\n", n, name, n);
}

// What the strides of a view are known to be multiples of.
static int stride_factor(const parameter *parameter) {
  const int size = (int)parameter->type->size;
  return is_view(parameter) && parameter->traits.aligned % size == 0 ? (int)max64(parameter->traits.aligned / size, 1)
                                                                     : 1;
}

// As an array of arrays, or a GPU's compiler cannot fold constant indices into its loads.
static void write_tile_element(writer *writer, const parameter *tile) {
  WRITE(writer, "((%s (*)", spell_type(writer, tile->type));
  for (int d = 1; d < tile->traits.rank; d++) WRITE(writer, "[%d]", tile_extent(tile, d));
  WRITE(writer, ")kpl_p%d)", tile->number);
  for (int d = 0; d < tile->traits.rank; d++) WRITE(writer, "[KPL_INDEX(kpl_%d)]", d);
}

// A GPU multiplies narrow indices more cheaply. But only from a wide one can it take a constant offset for free.
static void write_element(writer *writer, const parameter *parameter) {
  const argument_traits *traits = &parameter->traits;
  const schedule *schedule = writer->schedule;
  if (is_tile(parameter)) return write_tile_element(writer, parameter);
  const bool is_narrow = schedule->is_gpu && traits->narrow && !(schedule->has_few_items && traits->aligned);
  const char *cast = is_narrow ? "(int32_t)" : "";
  const bool has_wide_unit = writer->effects->unrolled_words > 0;
  WRITE(writer, "kpl_p%d[0", parameter->number);
  for (int d = 0; d < traits->rank; d++) {
    if (d != traits->unit)
      WRITE(writer, " + %sKPL_INDEX(kpl_%d) * (%skpl_view%d.kpl_stride[%d] & -%d)", cast, d, cast, parameter->number, d,
            stride_factor(parameter));
  }
  if (traits->unit >= 0 && traits->unit < traits->rank)
    WRITE(writer, " + %sKPL_INDEX(kpl_%d)", has_wide_unit ? "" : cast, traits->unit);
  WRITE(writer, "]");
}

void define_accessor(writer *writer, const parameter *parameter, const char *name) {
  const int rank = parameter->traits.rank;
  WRITE(writer, "#define %s(", name);
  for (int d = 0; d < rank; d++) WRITE(writer, "%skpl_%d", d ? ", " : "", d);
  WRITE(writer, ") ");
  if (writer->signature->traits.checked && rank) {
    WRITE(writer, "kpl_at(kpl_view%d", parameter->number);
    for (int d = 0; d < rank; d++) WRITE(writer, ", kpl_%d", d);
    WRITE(writer, ")");
  } else if (is_streamed(writer->schedule, parameter)) {
    WRITE(writer, "KPL_HOLD(%d, 1", parameter->number);
    for (int d = 0; d < rank; d++) WRITE(writer, " && KPL_INDEX(kpl_%d) == kpl_i.kpl_is[%d]", d, d);
    WRITE(writer, ", ");
    write_element(writer, parameter);
    WRITE(writer, ")");
  } else {
    write_element(writer, parameter);
  }
  WRITE(writer, "\n");
}

void declare_indexed(writer *writer, const parameter *parameter) {
  const char *name = introduce_variable(writer, parameter->name);
  declare_ref(writer, parameter, name);
  define_accessor(writer, parameter, name);
}
