// The compiler decides whether a kernel is wrong. If the front end has noted a mistake too, its words are the better
// ones: they are in the user's terms, give the cure, and are the same for every compiler.
#include "src/launch/report.h"
#include "base/spelling.h"
#include "jit/explain.h"
#include "jit/files.h"
#include "jit/front/built_ins.h"
#include "jit/hints.h"
#include "jit/passes/places.h"
#include "jit/passes/warnings.h"
#include "src/launch/program.h"
#include "src/source.h"

enum { MAX_SHOWN_MISTAKES = 5 };

static provenance provenance_of(const signature *signature, const place *launch) {
  return (provenance){signature->pieces.items, signature->pieces.count, launch, find_hint, signature};
}

// ---- Errors ----

static void put_heading(launch_state *state, const target *extra, text *message) {
  const char *label = launch_label(state);
  if (!engine_is_default_label(state->engine, label)) text_printf(message, "kernel '%.200s' does not compile", label);
  if (extra)
    text_printf(message, "%s for %s:%s", message->length ? "" : "the kernel does not compile", extra->compiler->name,
                extra->machine);
  if (message->length) text_put(message, ":\n");
}

static status fail_with(kpl_engine *engine, text *message) {
  const status result = message->failed ? NO_MEMORY_IN(engine) : FAIL(&engine->error, BAD_SOURCE, "%s", message->data);
  text_free(message);
  return result;
}

status report_limit(launch_state *state, const signature *signature, const effects *effects) {
  const place place = engine_locate(state->engine);
  const provenance provenance = provenance_of(signature, &place);
  text message = {0};
  put_heading(state, NULL, &message);
  if (!explain_remark(&provenance, &effects->doubt, &message)) text_put(&message, effects->doubt.words);
  return fail_with(state->engine, &message);
}

static void offer_declared_names(const syntax *syntax, spelling *spelling) {
  FOR_EACH (function, syntax->functions) {
    WALK (at, *function) {
      if (at->kind == NODE_VARIABLE) spelling_offer(spelling, at->op);
    }
  }
  FOR_EACH (declaration, syntax->declarations) {
    EACH_CHILD (at, *declaration) {
      if (at->kind == NODE_VARIABLE || at->kind == NODE_FUNCTION) spelling_offer(spelling, at->op);
    }
  }
}

// An argument comes before any other name, however near.
static const char *nearest_name(const launch_state *state, const effects *effects, const char *missing, arena *arena) {
  spelling spelling = {.typed = missing};
  if (is_ours(missing)) offer_built_ins(&spelling, arena);
  for (int n = 0; n < state->launch->arg_count && !is_ours(missing); n++)
    if (!is_ours(state->launch->args[n].name)) spelling_offer(&spelling, state->launch->args[n].name);
  if (!spelling.best && effects->syntax && !is_ours(missing)) offer_declared_names(effects->syntax, &spelling);
  return spelling.best;
}

// A compiler has names of its own, so a name is missing only if the compiler misses it too.
static bool is_confirmed(const remark *mistake, const char *log, arena *arena) {
  if (!mistake->missing || mistake->is_function) return true;
  size_t plain = 0;
  while (is_letter(mistake->missing[plain]) || is_digit(mistake->missing[plain])) plain++;
  if (mistake->missing[plain] & 0x80) return true;
  const char *name = arena_copy(arena, mistake->missing, plain);
  return strstr(log, arena_printf(arena, "'%s'", name)) || strstr(log, arena_printf(arena, "\"%s\"", name)) ||
         strstr(log, arena_printf(arena, "‘%s’", name)) || !strcmp(name, "local");
}

static int put_mistakes(const launch_state *state, const provenance *provenance, const effects *effects,
                        const char *log, arena *arena, text *message) {
  int shown = 0;
  FOR_EACH (known, effects->mistakes) {
    if (shown == MAX_SHOWN_MISTAKES || !is_confirmed(known, log, arena)) continue;
    remark mistake = *known;
    const char *nearest = mistake.may_be_misspelt ? nearest_name(state, effects, mistake.missing, arena) : NULL;
    if (nearest) mistake.words = arena_printf(arena, "%s; did you mean '%s'?", mistake.words, nearest);
    const size_t before = message->length;
    if (shown) text_put(message, "\n");
    if (explain_remark(provenance, &mistake, message))
      shown++;
    else
      text_truncate(message, before);
  }
  return shown;
}

status report_compile_error(launch_state *state, const signature *signature, const effects *effects,
                            const target *extra, const char *log, arena *arena) {
  const place place = engine_locate(state->engine);
  const provenance provenance = provenance_of(signature, &place);
  text message = {0};
  put_heading(state, extra, &message);
  if (!put_mistakes(state, &provenance, effects, log, arena, &message)) explain_log(&provenance, log, &message);
  return fail_with(state->engine, &message);
}

status check_additions_are_read(launch_state *state, const signature *signature, const effects *effects, arena *arena) {
  if (effects->syntax) return OK;
  const char *target = signature->exact_sums && state->traits.pattern == PATTERN_REDUCE ? "an exact sum" : NULL;
  FOR_EACH (scatter, signature->parameters) {
    if (!target && has_role(scatter, SCATTER_ROLE) && program_find(state->program, scatter->name))
      target = arena_printf(arena, "scatter '%s'", scatter->name);
  }
  if (!target) return OK;
  struct effects refused = *effects;
  refused.doubt.words = arena_printf(arena, "%s works only in code that kpl reads, and kpl does not read %s", target,
                                     effects->doubt.words);
  return report_limit(state, signature, &refused);
}

// ---- Warnings and explanations ----

// One body may become several kernels.
static bool is_news(kpl_engine *engine, const remark *warning, arena *arena) {
  const char *identity =
      arena_printf(arena, "%s:%d:%d:%s", warning->file, warning->line, warning->column, warning->words);
  const digest key = digest_of(identity, strlen(identity));
  return !table_find(&engine->warnings, key) && table_insert(&engine->warnings, key, engine);
}

static void say_once(kpl_engine *engine, const provenance *provenance, const char *heading, remark remark,
                     arena *arena) {
  if (!engine->hooks.warn || !is_news(engine, &remark, arena)) return;
  text message = {0};
  remark.words = arena_printf(arena, "%s: %s", heading, remark.words);
  if (!explain_remark(provenance, &remark, &message) && !remark.file) text_printf(&message, "kpl: %s", remark.words);
  if (message.length && !message.failed) engine->hooks.warn(engine->hooks.data, message.data);
  text_free(&message);
}

static status report_warnings(launch_state *state, const provenance *provenance, remark_list warnings, arena *arena) {
  text message = {0};
  FOR_EACH (warning, warnings) {
    if (!(state->traits.checked & CHECK_WARNINGS)) {
      say_once(state->engine, provenance, "warning", *warning, arena);
      continue;
    }
    warning->words = arena_printf(arena, "warning, which checked=all makes an error: %s", warning->words);
    if (explain_remark(provenance, warning, &message)) return fail_with(state->engine, &message);
  }
  return OK;
}

static void report_unchecked(kpl_engine *engine, const provenance *provenance, const effects *effects, arena *arena) {
  remark note = effects->doubt;
  if (!effects->syntax) {
    note.words = arena_printf(
        arena, "this kernel is unchecked for races, unwritten reads and NaNs, since kpl does not read %s", note.words);
  } else {
    const node *escape = find_escape(effects);
    if (!escape) return;
    note = remark_at(&effects->syntax->tokens.items[escape->first],
                     has_unseen_accesses(effects)
                         ? "a built-in such as memcpy may be given this raw pointer, and its accesses are unchecked; "
                           "so are this kernel's NaNs, and unwritten reads of what it writes"
                         : "accesses through this raw pointer are unchecked for bounds and NaNs");
  }
  say_once(engine, provenance, "note", note, arena);
}

status report_findings(launch_state *state, const signature *signature, const effects *effects,
                       const schedule *schedule, arena *arena) {
  kpl_engine *engine = state->engine;
  // The engine's own kernels are of interest only for the user's expressions in them.
  if (state->launch->body->composed && !signature->pieces.count) return OK;
  const place place = engine_locate(engine);
  const provenance provenance = provenance_of(signature, &place);
  if (effects->syntax)
    TRY(report_warnings(state, &provenance,
                        find_warnings(signature, effects, schedule->is_gpu, state->count <= 1, arena), arena));
  if (state->traits.checked & WATCHING_CHECKS && !state->launch->body->composed)
    report_unchecked(engine, &provenance, effects, arena);
  if (!engine->settings.explain || !engine->hooks.report) return OK;
  text explanation = {0};
  text_printf(&explanation, "kernel '%s', on %s:\n", launch_label(state), state->space->name);
  explain_kernel(signature, effects, schedule, &provenance, &explanation);
  const bool failed = explanation.failed;
  if (!failed) engine->hooks.report(engine->hooks.data, explanation.data);
  text_free(&explanation);
  return failed ? NO_MEMORY_IN(engine) : OK;
}
