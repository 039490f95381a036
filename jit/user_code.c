// The user's C is pasted as it is, but for the names that must be spelled kpl_arg_NAME: those that C++ or the
// preprocessor reserves, and those of our macros where it also has members of that name.
#include "jit/user_code.h"
#include "base/tunables.h"
#include "jit/front/keywords.h"
#include "jit/passes/staging.h"

static const char *introduce(writer *writer, const char *name, bool clashes) {
  if (clashes || is_cxx_keyword(name) || same_string(name, "defined")) {
    PUSH(&writer->arena, &writer->renamed, name);
    name = arena_printf(&writer->arena, "kpl_arg_%s", name);
  }
  WRITE(writer, "#undef %s\n", name);
  return name;
}

const char *introduce_variable(writer *writer, const char *name) { return introduce(writer, name, false); }

const char *introduce_macro_name(writer *writer, const char *name) {
  return introduce(writer, name, has_member(writer->effects, name));
}

void introduce_macro(writer *writer, const char *name, const char *meaning) {
  const char *spelling = introduce_macro_name(writer, name);
  WRITE(writer, "#define %s %s\n", spelling, meaning);
}

static bool is_renamed(const writer *writer, const char *word, const char *end) {
  FOR_EACH (name, writer->renamed) {
    if (is_word(word, end, *name)) return true;
  }
  return false;
}

// If the staged loop's header or one of its elements starts at `at`, writes what replaces that, and returns its end.
static const char *replace_staged(writer *writer, const char *at) {
  const staging *loop = writer->schedule->staging;
  if (at == loop->start) {
    WRITE(writer, "KPL_SWEEP(%s, %s)", loop->type, loop->counter.text);
    return loop->step;
  }
  FOR_EACH (view, writer->signature->parameters) {
    if (!loop->is_staged[view->number] || !take_staged(loop, view, &at)) continue;
    const char *prefix = is_renamed(writer, view->name, view->name + strlen(view->name)) ? "kpl_arg_" : "";
    WRITE(writer, "KPL_STAGED(%d, %s%s, %s)", view->number, prefix, view->name, loop->counter.text);
    return at;
  }
  return NULL;
}

void finish_function(writer *writer, const snippet *statements) {
  const bool is_body = statements == writer->signature->body;
  const staging *staging = is_body ? writer->schedule->staging : NULL;
  WRITE(writer, "{\n");
  bool is_plain = true; // not a member's name, or a directive's
  for (const char *at = text_string(&statements->code), *end; *at; at = end) {
    if (staging && is_plain && (end = replace_staged(writer, at))) {
      for (int line = line_at(at, end); line > 1; line--) WRITE(writer, "\n");
      continue;
    }
    end = token_end(at);
    if (is_body && writer->schedule->unrolls_loops && starts_short_loop(at))
      WRITE(writer, "_Pragma(\"unroll %d\") ", UNSTAGED_UNROLL);
    if (is_plain && is_letter(*at) && is_renamed(writer, at, end)) WRITE(writer, "kpl_arg_");
    text_append(writer->out, at, end - at);
    if (staging && end == staging->end) WRITE(writer, " KPL_END_SWEEP ");
    if (!is_blank(*at)) is_plain = *at != '.' && *at != '#' && !(*at == '>' && at[-1] == '-');
  }
  WRITE(writer, GENERATED_LINE "}\n}\n#undef acc\n#undef other\n");
  writer->renamed.count = 0;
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

void write_libraries(writer *writer) {
  FOR_EACH (library, writer->signature->libraries)
    paste_library(text_string(&(*library)->code), writer->schedule->is_gpu, writer->out);
  WRITE(writer, GENERATED_LINE);
}

void write_body(writer *writer) {
  const signature *signature = writer->signature;
  const kernel_traits *traits = &signature->traits;
  WRITE(writer, "KPL_INLINE void kpl_body(KPL_CONTEXT, kpl_index kpl_i, kpl_acc *kpl_own, bool kpl_final) {\n");
  for (int d = 0; d < traits->rank; d++) {
    const char *name = introduce_variable(writer, signature->indices[d]);
    WRITE(writer, "const int64_t %s = kpl_i.kpl_is[%d];\n", name, d);
  }
  if (traits->team_size) WRITE(writer, "const int64_t league_size = kpl_i.kpl_league, team_size = KPL_TEAM_SIZE;\n");
  if (traits->pattern == PATTERN_SCAN) WRITE(writer, "const bool final = kpl_final;\n");
  FOR_EACH (parameter, signature->parameters) parameter->kind->declare_local(writer, parameter);
  if (traits->pattern != PATTERN_FOR) introduce_macro(writer, "acc", "(kpl_own->kpl_v)");
  finish_function(writer, signature->body);
}
