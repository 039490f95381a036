// Assembles a kernel's source: a dialect, the built-ins that it uses, a skeleton, and last the user's C, whose macros
// so cannot disturb ours.
#include "jit/recipe.h"

#include <inttypes.h>
#include <stdio.h>

#include "jit/kernels/skeletons/plan.h" // which needs <stdint.h> first

extern const struct { const char *name, *text; } kernel_files[];

enum { MAX_FILES = 128 };

typedef struct assembly {
  text *out;
  bool pasted[MAX_FILES];
} assembly;

static int file_number(const char *name, size_t length) {
  int n = 0;
  while (strlen(kernel_files[n].name) != length || memcmp(kernel_files[n].name, name, length) != 0) n++;
  return n;
}

const char *kernel_file(const char *name) { return kernel_files[file_number(name, strlen(name))].text; }

// Steps through the words of the lines "// KEY: word word" in a file's opening comment. Start with a length of 0.
static bool next_listed(const char *key, const char **word, size_t *length) {
  const char *at = *word + *length;
  if (*at != ' ')
    for (at += *at == '\n'; !starts_with(at, key); at = strchr(at, '\n') + 1)
      if (!starts_with(at, "//")) return false;
  *word = at + (*at == ' ' ? 1 : strlen(key));
  *length = strcspn(*word, " \n");
  return true;
}

static void paste_number(assembly *assembly, int n) {
  if (assembly->pasted[n]) return;
  assembly->pasted[n] = true;
  const char *word = kernel_files[n].text;
  for (size_t length = 0; next_listed("// needs: ", &word, &length);) paste_number(assembly, file_number(word, length));
  text_put(assembly->out, kernel_files[n].text);
}

static void paste(assembly *assembly, const char *format, const char *part) {
  char name[64];
  paste_number(assembly, file_number(name, snprintf(name, sizeof name, format, part)));
}

static bool is_wanted(int n, const survey *survey) {
  const char *word = kernel_files[n].text;
  for (size_t length = 0; next_listed("// provides: ", &word, &length);)
    if (has_word(&survey->ours, word, length)) return true;
  return false;
}

static bool mentions(const recipe *recipe, const char *word) {
  return has_word(&recipe->survey.ours, word, strlen(word));
}

static int team_size_of(const form *form, bool is_gpu) {
  enum { AUTOMATIC_THREADS = 128 };
  return form->team_size >= 0 ? form->team_size : is_gpu ? AUTOMATIC_THREADS / form->vector_length : 1;
}

// Reducers and most built-ins rely on infinities and NaNs.
math_mode math_of(const recipe *recipe, bool is_gpu) {
  static const char *const relying[] = {"kpl_m*", "kpl_team_*", "kpl_vector_*", "kpl_atomic_*", "kpl_is_*"};
  bool finite = !is_gpu && recipe->form.math == MATH_FAST && !recipe->fold_count && !recipe->survey.non_finite;
  for (int n = 0; n < COUNT_OF(relying); n++) finite &= !mentions(recipe, relying[n]);
  return finite ? MATH_FINITE : (math_mode)recipe->form.math;
}

// For a light body. A scan and a CPU only ask whether it is above 1.
static int batch_of(const recipe *recipe) {
  if (recipe->form.pattern == PATTERN_FOR) return recipe->form.rank > 2 ? 6 : 4;
  return recipe->survey.words > 64 || recipe->acc.size > 8 ? 8 : recipe->acc.size > 4 ? 16 : 32;
}

layout layout_of(const recipe *recipe, bool is_gpu) {
  enum { LIGHT_WORDS = 160, WIDE_THREADS = 64 };
  const form *form = &recipe->form;
  const bool is_short =
      !recipe->survey.loops && recipe->survey.words < LIGHT_WORDS && !mentions(recipe, "kpl_rand_normal");
  const bool light = (is_short || mentions(recipe, "KPL_LIGHT")) && !form->checked;
  layout layout = {.team_size = team_size_of(form, is_gpu),
                   .vector_lanes = is_gpu && form->team_size ? form->vector_length : 1};
  layout.threads = form->team_size ? layout.team_size * layout.vector_lanes : recipe->wide ? WIDE_THREADS : KPL_LANES;
  layout.batch = light ? batch_of(recipe) : 1;
  layout.fibres = !is_gpu && layout.team_size > 1 && mentions(recipe, "kpl_team_*");
  layout.stages_sweep = sweep_of(recipe, is_gpu).start != NULL;
  layout.unrolls_sweeps = is_gpu && form->math == MATH_FAST && form->pattern != PATTERN_SCAN && !form->checked &&
                          recipe->survey.sweeps && !recipe->survey.unrolls;
  layout.concludes = recipe->wide || (!is_gpu && form->pattern == PATTERN_REDUCE);
  return layout;
}

static void write_facts(const recipe *recipe, const layout *layout, bool is_gpu, text *out) {
  const form *form = &recipe->form;
  int generators = 0;
  int64_t parts = 0;
  bool has_scratch = false, streams = false;
  for (const binding *binding = recipe->bindings; binding < recipe->bindings + recipe->binding_count; binding++) {
    if (binding->traits.kind == BIND_POOL) generators |= 1 << binding->traits.generator;
    has_scratch |= binding->traits.kind == BIND_SCRATCH;
    streams |= usage_of(recipe, binding).is_streamed;
  }
  for (int n = 0; n < recipe->fold_count; n++) parts += recipe->folds[n].count;
  const struct {
    const char *name;
    int64_t value;
  } facts[] = {
      {"RANK", form->rank},
      {"ORDER", form->order},
      {"NARROW", form->narrow && is_gpu},
      {"SWEEPS", layout->stages_sweep},
      {"STREAMS", streams},
      {"CHECKED", form->checked},
      {"REDUCES", form->pattern != PATTERN_FOR},
      {"SCANS", form->pattern == PATTERN_SCAN},
      {"EXACT", recipe->exact},
      {"WIDE", recipe->wide},
      {"ACC_BYTES", (int64_t)recipe->acc.size},
      {"PARTS", parts},
      {"ITEMS", recipe->scan_items},
      {"THREADS", layout->threads},
      {"BATCH", layout->batch},
      {"TEAM_SIZE", max64(layout->team_size, 1)},
      {"VECTOR_LANES", layout->vector_lanes},
      {"FIBRES", layout->fibres},
      {"HAS_SCRATCH", has_scratch},
      {"GENERATORS", generators},
  };
  for (int n = 0; n < COUNT_OF(facts); n++)
    text_printf(out, "#define KPL_%s %" PRId64 "\n", facts[n].name, facts[n].value);
  if (layout->unrolls_sweeps && !layout->stages_sweep) text_put(out, "#define KPL_USUAL_BLOCKS 1\n");
  if (recipe->fields) text_printf(out, "#define KPL_FIELDS(X)%s\n", recipe->fields);
}

static void paste_skeleton(assembly *assembly, const recipe *recipe, const char *kind) {
  static const char *const skeletons[] = {"skeletons/%s/for.h", "skeletons/%s/reduce.h", "skeletons/%s/scan.h"};
  if (!recipe->form.team_size) {
    paste(assembly, recipe->wide ? "skeletons/wide.h" : skeletons[recipe->form.pattern], kind);
    return;
  }
  paste(assembly, "skeletons/%s/members.h", kind);
  if (recipe->form.pattern == PATTERN_REDUCE)
    paste(assembly, recipe->wide ? "skeletons/wide_join.h" : "skeletons/%s/join.h", kind);
  paste(assembly, "skeletons/%s/team.h", kind);
}

// What a GPU's compiler needs before the declaration at `at`, if that gives a variable its first value.
static const char *storage_for(const char *at) {
  bool is_constant = false;
  for (; *at && !strchr("=;({#", *at); at = token_end(at))
    is_constant = is_word(at, token_end(at), "const") || (is_constant && *at != '*');
  return *at != '=' ? "" : is_constant ? "constexpr " : "__device__ ";
}

// GPUs take a library's functions as they are, but not its tables.
static void paste_library(const char *code, bool is_gpu, text *out) {
  bool between = true, in_function = false; // the first: between declarations
  char last = 0;
  int depth = 0;
  for (const char *at = code, *end; *at; at = end) {
    end = token_end(at);
    while (*at == '#' && *end && (*end != '\n' || end[-1] == '\\')) end = token_end(end);
    if (is_gpu && between && is_letter(*at)) text_put(out, storage_for(at));
    text_append(out, at, end - at);
    if (*at == '{' && depth == 0) in_function = last == ')';
    depth += (*at == '{') - (*at == '}');
    if (is_blank(*at) || *at == '#' || *at == '/') continue;
    last = *at;
    between = depth == 0 && (*at == ';' || (*at == '}' && in_function));
  }
}

void generate_source(const recipe *recipe, const compiler *compiler, text *out) {
  const bool is_gpu = compiler->is_gpu;
  const char *kind = is_gpu ? "gpu" : "host";
  const layout layout = layout_of(recipe, is_gpu);
  assembly assembly = {.out = out};
  text_put(out, GENERATED_LINE);
  write_facts(recipe, &layout, is_gpu, out);
  // Our own namespace lets libraries use names that the vendors have taken, such as max and float3.
  if (is_gpu)
    text_put(out, "extern __shared__ __attribute__((aligned(16))) char kpl_shared[];\nnamespace kpl_device {\n");
  const char *const common[] = {"skeletons/plan", "builtins/maths", "builtins/views"};
  const char *const dialects[] = {"basics", compiler->name, kind};
  for (int n = 0; n < COUNT_OF(dialects); n++) paste(&assembly, "dialect/%s.h", dialects[n]);
  for (int n = 0; n < COUNT_OF(common); n++) paste(&assembly, "%s.h", common[n]);
  // With `restrict`, compilers keep stale values across barriers and atomics.
  const bool has_barriers = is_gpu ? layout.team_size > 0 : layout.team_size > 1;
  write_types(recipe, !has_barriers && !mentions(recipe, "kpl_atomic_*"), out);
  if (recipe->fold_count) paste(&assembly, "%s.h", "builtins/reducers");
  if (recipe->form.checked) {
    paste(&assembly, "%s.h", "builtins/checked");
    paste(&assembly, "%s.h", "builtins/spans");
  }
  paste(&assembly, "%s.h", "skeletons/items");
  if (layout.stages_sweep) {
    write_sweep(recipe, out);
    paste(&assembly, "%s.h", "skeletons/gpu/staging");
  }
  paste_skeleton(&assembly, recipe, kind);
  for (int n = 0; n < recipe->binding_count; n++)
    if (recipe->bindings[n].traits.kind == BIND_POOL) paste(&assembly, "%s.h", "builtins/random");
  for (int n = 0; kernel_files[n].name; n++)
    if (is_wanted(n, &recipe->survey)) paste_number(&assembly, n);

  for (int n = 0; n < recipe->library_count; n++) paste_library(text_string(&recipe->libraries[n]->code), is_gpu, out);
  text_put(out, GENERATED_LINE);
  text_put(out, "#ifdef KPL_MIN_BLOCKS\n#define KPL_BOUNDS KPL_THREADS, KPL_MIN_BLOCKS\n"
                "#elif defined KPL_USUAL_BLOCKS\n#define KPL_BOUNDS KPL_THREADS, KPL_USUAL_BLOCKS\n"
                "#else\n#define KPL_BOUNDS KPL_THREADS\n#endif\n// entry: kpl_main\nKPL_ENTRY(kpl_main, kpl_run)\n");
  if (layout.concludes) text_put(out, "// entry: kpl_finish\nKPL_ENTRY(kpl_finish, kpl_conclude)\n");
  write_reducer(recipe, is_gpu, out);
  write_body(recipe, is_gpu, out);
  if (is_gpu) text_put(out, "}\n#ifdef KPL_END_OF_SOURCE\nKPL_END_OF_SOURCE\n#endif\n");
}
