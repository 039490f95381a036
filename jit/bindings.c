// Writes the parts of a kernel that depend on its arguments and its reducer: types, accessors, and the functions that
// hold the user's C. src/launch/launch.c packs the parameters that are declared here.
#include "jit/recipe.h"

#include <inttypes.h>
#include <stdio.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): `n` is declared here
#define EACH_BINDING(binding, n) for (int n = 0; n < recipe->binding_count && ((binding) = &recipe->bindings[n]); n++)

static bool is_array(const binding *binding) {
  return binding->traits.kind == BIND_VIEW || binding->traits.kind == BIND_SCRATCH;
}

// A view of rank 0 is kept as one of a single element.
static int kept_rank(const binding *binding) { return binding->traits.rank ? binding->traits.rank : 1; }

static void write_ref_type(const c_type *element, int rank, text *out) {
  if (rank > 1) write_ref_type(element, 1, out);
  const char *name = element->name;
  text_printf(out, "#ifndef KPL_HAS_REF%d_%s\n#define KPL_HAS_REF%d_%s\n", rank, name, rank, name);
  text_printf(out, "KPL_DECLARE_REF(kpl_ref%d_%s, kpl_ref1_%s, %s, %d)\n#endif\n", rank, name, name, element->c_name,
              rank);
}

// Calls the pointers of views kpl_p0, kpl_p1 and so on, by their arguments' numbers.
static void write_pointer_lists(const recipe *recipe, bool may_restrict, text *out) {
  static const char *const heads[] = {"KPL_POINTERS ", "KPL_CONTEXT const kpl_params *kpl_p", "KPL_PASS kpl_p",
                                      "KPL_UNPACK "};
  for (int list = 0; list < COUNT_OF(heads); list++) {
    const binding *binding;
    int pointer = 0;
    text_printf(out, "#define %s", heads[list]);
    EACH_BINDING(binding, n) {
      if (binding->traits.kind != BIND_VIEW) continue;
      const bool alone = list == 0 && may_restrict && binding->traits.exclusive;
      if (list < 2) text_printf(out, ", %s *%s kpl_p%d", binding->type.c_name, alone ? "restrict" : "", n);
      if (list == 2) text_printf(out, ", kpl_p%d", n);
      if (list == 3) text_printf(out, ", kpl_pointers[%d]", pointer++);
    }
    text_put(out, "\n");
  }
}

// Lists the views that a CPU streams, and those that it fetches early. For a scan, those are all the other dense ones,
// since its body may reach them through macros.
static void write_traffic(const recipe *recipe, text *out) {
  const binding *binding;
  text_put(out, "#define KPL_STREAMED(X)");
  EACH_BINDING(binding, n) {
    if (usage_of(recipe, binding).is_streamed) text_printf(out, " X(%d, %s)", n, binding->type.c_name);
  }
  text_put(out, "\n#define KPL_FETCHED(X)");
  EACH_BINDING(binding, n) {
    const traits *traits = &binding->traits;
    const usage usage = usage_of(recipe, binding);
    const bool is_dense = traits->kind == BIND_VIEW && traits->rank == 1 && traits->unit == 0;
    if (!usage.is_streamed && (usage.is_near || (is_dense && recipe->form.pattern == PATTERN_SCAN)))
      text_printf(out, " X(%d, %" PRId64 " * kpl_p->kpl_arg%d[%d][0])", n, usage.lead, n, usage.dimension);
  }
  text_put(out, "\n");
}

void write_types(const recipe *recipe, bool may_restrict, text *out) {
  const binding *binding;
  EACH_BINDING(binding, n) {
    if (binding->traits.kind != BIND_POOL) text_put(out, binding->type.definition);
    if (is_array(binding)) write_ref_type(&binding->type, kept_rank(binding), out);
  }
  for (const ref_name *ref = recipe->refs; ref < recipe->refs + recipe->ref_count; ref++) {
    text_put(out, ref->element.definition);
    write_ref_type(&ref->element, ref->rank, out);
    text_printf(out, "typedef kpl_ref%d_%s %s;\n", ref->rank, ref->element.name, ref->word);
  }
  if (recipe->fold_count) text_put(out, recipe->acc.definition);
  text_printf(out, "typedef struct kpl_acc { %s kpl_v; } kpl_acc;\n", recipe->fold_count ? recipe->acc.c_name : "char");

  text_put(out, "typedef struct kpl_params {\n  kpl_plan plan;\n");
  EACH_BINDING(binding, n) {
    const traits *traits = &binding->traits;
    if (traits->kind == BIND_SCRATCH) text_printf(out, "  int64_t kpl_offset%d;\n", n);
    if (is_array(binding)) text_printf(out, "  int64_t kpl_arg%d[%d][3];\n", n, kept_rank(binding));
    if (traits->kind == BIND_POOL) text_printf(out, "  uint64_t kpl_arg%d, *kpl_base%d;\n", n, n);
    if (traits->kind == BIND_SCALAR)
      text_printf(out, "  %s kpl_arg%d __attribute__((aligned(8)));\n", binding->type.c_name, n);
  }
  text_put(out, "} kpl_params;\n");
  write_pointer_lists(recipe, may_restrict, out);
  write_traffic(recipe, out);
}

void write_sweep(const recipe *recipe, text *out) {
  const sweep sweep = sweep_of(recipe, true);
  const binding *binding;
  text_put(out, "#define KPL_SWEPT(X)");
  EACH_BINDING(binding, n) {
    if (sweep.is_staged[n]) text_printf(out, " X(%d, %s)", n, binding->type.c_name);
  }
  const bool is_view = recipe->bindings[sweep.bound].traits.kind == BIND_VIEW;
  text_printf(out, "\n#define KPL_SWEEP_BOUND kpl_p->kpl_arg%d%s\n", sweep.bound, is_view ? "[0][1]" : "");
  text_printf(out, "#define KPL_SWEEP_IS_FAST %d\n", recipe->form.math == MATH_FAST);
}

// The names that the user's C must be made to spell kpl_arg_NAME: those that C++ or the preprocessor reserves, and
// those of our macros where it also has members of that name.
typedef struct scope {
  const recipe *recipe;
  text renamed, *out;
  bool unrolls_sweeps;
  sweep sweep;
} scope;

static phrase introduce(scope *scope, c_name name, bool is_macro) {
  const bool renamed = name.reserved || same_string(name.text, "defined") ||
                       (is_macro && has_word(&scope->recipe->survey.members, name.text, strlen(name.text)));
  phrase spelling;
  snprintf(spelling.text, sizeof spelling.text, "%s%s", renamed ? "kpl_arg_" : "", name.text);
  if (renamed) text_printf(&scope->renamed, " %s ", name.text);
  text_printf(scope->out, "#undef %s\n", spelling.text);
  return spelling;
}

static void define(scope *scope, const char *name, const char *meaning) {
  const phrase spelling = introduce(scope, (c_name){name, false}, true);
  text_printf(scope->out, "#define %s %s\n", spelling.text, meaning);
}

// If the staged loop's header or one of its elements starts at `at`, writes what replaces that, and returns its end.
static const char *replace_swept(scope *scope, const char *at) {
  const sweep *sweep = &scope->sweep;
  const recipe *recipe = scope->recipe;
  if (at == sweep->start) {
    text_printf(scope->out, "KPL_SWEEP(%s, %s)", sweep->type, sweep->counter.text);
    return sweep->step;
  }
  const binding *binding;
  EACH_BINDING(binding, n) {
    if (!sweep->is_staged[n] || !take_swept(sweep, binding, &at)) continue;
    const char *name = binding->name.text, *prefix = has_word(&scope->renamed, name, strlen(name)) ? "kpl_arg_" : "";
    text_printf(scope->out, "KPL_STAGED(%d, %s%s, %s)", n, prefix, name, sweep->counter.text);
    return at;
  }
  return NULL;
}

// Ends the function too.
static void paste_in_scope(scope *scope, const snippet *snippet) {
  text *out = scope->out;
  const char *code = text_string(&snippet->code);
  text_put(out, "{\n");
  bool is_plain = true;
  for (const char *at = code, *end; *at; at = end) {
    if (scope->sweep.start && is_plain && (end = replace_swept(scope, at))) {
      for (int line = line_at(at, end); line > 1; line--) text_put(out, "\n");
      continue;
    }
    end = token_end(at);
    if (scope->unrolls_sweeps && starts_sweep(at)) text_put(out, "_Pragma(\"unroll 16\") ");
    if (is_plain && is_letter(*at) && has_word(&scope->renamed, at, end - at)) text_put(out, "kpl_arg_");
    text_append(out, at, end - at);
    if (end == scope->sweep.end) text_put(out, " KPL_END_SWEEP ");
    if (!is_blank(*at)) is_plain = *at != '.' && *at != '#' && !(*at == '>' && at[-1] == '-');
  }
  text_put(out, GENERATED_LINE "}\n}\n#undef acc\n#undef other\n");
  out->failed |= scope->renamed.failed;
  text_free(&scope->renamed);
}

static void write_custom(const recipe *recipe, int n, text *out) {
  const fold *fold = &recipe->folds[n];
  const char *type = fold->type.c_name;
  scope scope = {.recipe = recipe, .out = out};
  text_printf(out, "KPL_INLINE void kpl_init%d(%s *kpl_a) {\nmemset(kpl_a, 0, sizeof *kpl_a);\n", n, type);
  define(&scope, "acc", "(*kpl_a)");
  paste_in_scope(&scope, fold->init);
  text_printf(out, "KPL_INLINE void kpl_join%d(%s *kpl_a, const %s *kpl_b) {\n", n, type, type);
  define(&scope, "acc", "(*kpl_a)");
  define(&scope, "other", "(*kpl_b)");
  paste_in_scope(&scope, fold->join);
}

static void write_step(const fold *fold, int n, bool joins, text *out) {
  const char *path = text_string(&fold->path);
  const c_type *type = &fold->type;
  if (fold->operation)
    text_printf(out, "KPL_%s_%s(kpl_a->kpl_v%s", joins ? "JOIN" : "INIT", fold->operation, path);
  else
    text_printf(out, "kpl_%s%d(&kpl_a->kpl_v%s", joins ? "join" : "init", n, path);
  if (joins) text_printf(out, ", %skpl_b->kpl_v%s", fold->operation ? "" : "&", path);
  const int bits = 8 * (int)type->size;
  if (fold->operation && !type->is_integer) text_put(out, ", -INFINITY, INFINITY");
  if (fold->operation && type->is_integer)
    text_printf(out, type->is_signed ? ", INT%d_MIN, INT%d_MAX" : ", 0 * %d, UINT%d_MAX", bits, bits);
  text_put(out, ");");
}

void write_reducer(const recipe *recipe, bool is_gpu, text *out) {
  if (!recipe->fold_count) return;
  for (int n = 0; n < recipe->fold_count; n++)
    if (!recipe->folds[n].operation) write_custom(recipe, n, out);
  for (int joins = 0; joins < 2; joins++) {
    text_put(out, joins ? "KPL_INLINE void kpl_join(kpl_acc *kpl_a, const kpl_acc *kpl_b) {\n"
                        : "KPL_INLINE void kpl_start(kpl_acc *kpl_a, float kpl_zero) {\n");
    for (int n = 0; n < recipe->fold_count; n++) {
      const int64_t count = recipe->folds[n].count;
      if (count > 1) text_printf(out, "  for (int kpl_n = 0; kpl_n < %" PRId64 "; kpl_n++)", count);
      text_put(out, count > 1 ? " { " : "  { const int kpl_n = 0; ");
      write_step(&recipe->folds[n], n, joins, out);
      text_put(out, " }\n");
    }
    text_put(out, "}\n");
  }
  if (!is_gpu || !recipe->wide) return;
  text_put(out, "KPL_INLINE void kpl_join_part(kpl_acc *kpl_a, const kpl_acc *kpl_b, int64_t kpl_n) {\n");
  for (int n = 0; n < recipe->fold_count; n++) {
    text_printf(out, "  if (kpl_n < %" PRId64 ") { ", recipe->folds[n].count);
    write_step(&recipe->folds[n], n, true, out);
    text_printf(out, " return; }\n  kpl_n -= %" PRId64 ";\n", recipe->folds[n].count);
  }
  text_put(out, "}\n");
}

static void write_accessor(const recipe *recipe, int n, const char *name, bool is_gpu, text *out) {
  const traits *traits = &recipe->bindings[n].traits;
  text_printf(out, "#define %s(", name);
  for (int d = 0; d < traits->rank; d++) text_printf(out, "%skpl_%d", d ? ", " : "", d);
  if (recipe->form.checked && traits->rank) {
    text_printf(out, ") kpl_at(kpl_view%d", n);
    for (int d = 0; d < traits->rank; d++) text_printf(out, ", kpl_%d", d);
    text_put(out, ")\n");
    return;
  }
  const char *cast = traits->narrow && is_gpu ? "(int32_t)" : "";
  const bool is_streamed = usage_of(recipe, &recipe->bindings[n]).is_streamed;
  text_put(out, ") ");
  if (is_streamed) {
    text_printf(out, "KPL_HOLD(%d, 1", n);
    for (int d = 0; d < traits->rank; d++) text_printf(out, " && KPL_INDEX(kpl_%d) == kpl_i.kpl_is[%d]", d, d);
    text_put(out, ", ");
  }
  text_printf(out, "kpl_p%d[0", n);
  for (int d = 0; d < traits->rank; d++) {
    text_printf(out, " + %sKPL_INDEX(kpl_%d)", cast, d);
    if (d != traits->unit) text_printf(out, " * %skpl_view%d.kpl_stride[%d]", cast, n, d);
  }
  text_put(out, is_streamed ? "])\n" : "]\n");
}

// For use among the arguments, one of which may hide a struct's name, but not its tag.
static phrase spell(const c_type *type) {
  const bool is_named_struct = *type->definition && !starts_with(type->c_name, "kpl_");
  phrase spelling;
  snprintf(spelling.text, sizeof spelling.text, "%s%s", is_named_struct ? "struct " : "", type->c_name);
  return spelling;
}

static void write_array(const binding *binding, int n, const char *name, text *out) {
  const traits *traits = &binding->traits;
  const c_type *type = &binding->type;
  const int rank = kept_rank(binding);
  if (traits->kind == BIND_SCRATCH)
    text_printf(out, "%s *const kpl_p%d = (%s *)(kpl_i.kpl_scratch[%d] + kpl_p->kpl_offset%d);\n", spell(type).text, n,
                spell(type).text, traits->level, n);
  if (traits->kind == BIND_VIEW && traits->aligned)
    text_printf(out, "kpl_p%d = (%s *)__builtin_assume_aligned(kpl_p%d, 16);\n", n, spell(type).text, n);
  text_printf(out, "const kpl_ref%d_%s kpl_view%d = {kpl_p%d", rank, type->name, n, n);
  for (int fact = 0; fact < 3; fact++)
    for (int d = 0; d < rank; d++) {
      text_put(out, d ? ", " : ", {");
      if (fact == 0 && d == traits->unit)
        text_put(out, "1");
      else
        text_printf(out, "kpl_p->kpl_arg%d[%d][%d]", n, d, fact);
      if (d == rank - 1) text_put(out, "}");
    }
  text_printf(out, ", %d, 0}, %s = kpl_view%d;\n", n, name, n);
}

// Spelled by its bytes, so that no digit is lost and no locale matters.
static void write_constant(scope *scope, const binding *binding, int n, bool is_gpu) {
  const c_type *type = &binding->type;
  text *out = scope->out;
  const bool is_int = type->is_signed && type->size == 4;
  const phrase name = introduce(scope, binding->name, type->is_integer && !is_gpu && !is_int);
  if (type->is_integer) {
    uint64_t bits = 0;
    memcpy(&bits, binding->constant, type->size);
    const char *format = is_gpu   ? "constexpr auto %s = (%s)0x%" PRIx64 "ul;\n"
                         : is_int ? "enum { %s = (%s)0x%" PRIx64 "ul };\n"
                                  : "#define %s ((%s)0x%" PRIx64 "ul)\n";
    text_printf(out, format, name.text, type->c_name, bits);
    return;
  }
  text_printf(out, "const struct { unsigned char kpl_bytes[%zu]; } kpl_bytes%d = {{", type->size, n);
  for (size_t at = 0; at < type->size; at++) text_printf(out, "%d,", ((const unsigned char *)binding->constant)[at]);
  text_printf(out, "}};\nconst %s %s = KPL_BIT_CAST(%s, kpl_bytes%d);\n", spell(type).text, name.text, spell(type).text,
              n);
}

static void write_pool(const traits *traits, int n, const char *name, text *out) {
  text_printf(out, "uint64_t kpl_table%d[%d];\n", n, traits->generator == 2 ? 16 : 1);
  text_printf(out, "kpl_rng kpl_rng%d = kpl_rng_start(%d, kpl_p->kpl_arg%d", n, traits->generator, n);
  if (traits->replayed) text_printf(out, " + *kpl_p->kpl_base%d", n);
  text_printf(out, ", kpl_i.kpl_is, kpl_table%d), *const %s = &kpl_rng%d;\n", n, name, n);
}

void write_body(const recipe *recipe, bool is_gpu, text *out) {
  const form *form = &recipe->form;
  scope scope = {.recipe = recipe, .out = out, .unrolls_sweeps = layout_of(recipe, is_gpu).unrolls_sweeps};
  scope.sweep = sweep_of(recipe, is_gpu);
  text_put(out, "KPL_INLINE void kpl_body(KPL_CONTEXT, kpl_index kpl_i, kpl_acc *kpl_own, bool kpl_final) {\n");
  for (int d = 0; d < form->rank; d++) {
    const phrase name = introduce(&scope, recipe->indices[d], false);
    text_printf(out, "const int64_t %s = kpl_i.kpl_is[%d];\n", name.text, d);
  }
  if (form->team_size) text_put(out, "const int64_t league_size = kpl_i.kpl_league, team_size = KPL_TEAM_SIZE;\n");
  if (form->pattern == PATTERN_SCAN) text_put(out, "const bool final = kpl_final;\n");
  const binding *binding;
  EACH_BINDING(binding, n) {
    if (binding->traits.kind == BIND_CONSTANT) {
      write_constant(&scope, binding, n, is_gpu);
      continue;
    }
    const phrase name = introduce(&scope, binding->name, false);
    if (binding->traits.kind == BIND_SCALAR)
      text_printf(out, "const %s %s = kpl_p->kpl_arg%d;\n", spell(&binding->type).text, name.text, n);
    if (binding->traits.kind == BIND_POOL) write_pool(&binding->traits, n, name.text, out);
    if (!is_array(binding)) continue;
    write_array(binding, n, name.text, out);
    write_accessor(recipe, n, name.text, is_gpu, out);
  }
  if (form->pattern != PATTERN_FOR) define(&scope, "acc", "(kpl_own->kpl_v)");
  paste_in_scope(&scope, recipe->body);
}
