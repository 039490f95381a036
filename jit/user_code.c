// Code that the front end has parsed is printed from its tokens, with the user's macros expanded and with the edits of
// the passes. Other code is pasted as plain text, by plain_code.c. Either way some names go in disguise, as
// kpl_arg_NAME: paths through records, words that C++ or the preprocessor reserves, and names of our macros that the
// user's code or ours also uses for something else.
#include "jit/user_code.h"
#include "jit/edits.h"
#include "jit/files.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/passes/aborts.h"
#include "jit/passes/bins.h"
#include "jit/passes/c_meaning.h"
#include "jit/passes/exact_sums.h"
#include "jit/passes/jamming.h"
#include "jit/passes/lookahead.h"
#include "jit/passes/number_types.h"
#include "jit/passes/scatters.h"
#include "jit/passes/staging.h"
#include "jit/passes/unrolling.h"
#include "jit/passes/watching.h"
#include "jit/plain_code.h"

// ---- Names ----

static bool is_provided(const node *node) {
  const symbol_kind kind = node->symbol ? node->symbol->kind : SYMBOL_UNDECLARED;
  return kind == SYMBOL_ARGUMENT || kind == SYMBOL_INDEX || kind == SYMBOL_ACCUMULATOR || kind == SYMBOL_PROVIDED;
}

// As a member's, a local's or a label's.
static bool has_other_use(const writer *writer, const char *name) {
  const node *block = writer->block;
  if (!block) return names_member(writer->signature, name);
  int others = 0;
  for (int n = block->first; n <= block->last; n++) others += is(&writer->effects->syntax->tokens.items[n], name);
  WALK (at, block) others -= is_provided(at) && same_string(at->symbol->name->text, name);
  return others > 0;
}

bool can_be_macro(const writer *writer, const char *name) { return writer->block || !has_other_use(writer, name); }

bool is_renamed(const writer *writer, const char *name) {
  FOR_EACH (renamed, writer->renamed) {
    if (same_string(*renamed, name)) return true;
  }
  return false;
}

static const char *introduce(writer *writer, const char *name, bool clashes) {
  if (clashes || is_cxx_keyword(name) || same_string(name, "defined") || strchr(name, '.')) {
    PUSH(&writer->arena, &writer->renamed, name);
    name = disguise(&writer->arena, name);
  }
  WRITE(writer, "#undef %s\n", name);
  return name;
}

const char *introduce_variable(writer *writer, const char *name) { return introduce(writer, name, false); }

// A macro such as `x` or `plan` would also replace those words in our own macros, which the body expands. In plain
// text, a disguise would hide the name from a library's macro.
static bool may_disturb_ours(const writer *writer, const char *name) {
  if (is_among("acc other", name) || !any_file_mentions(name)) return false;
  return writer->block || !library_mentions(writer->signature, name);
}

void introduce_macro(writer *writer, const char *name, const char *meaning) {
  const char *spelling = introduce(writer, name, has_other_use(writer, name) || may_disturb_ours(writer, name));
  WRITE(writer, "#define %s %s\n", spelling, meaning);
}

// ---- Edits that every kernel needs ----

// f[k] becomes kpl_listed3(k), and f[k](i) becomes kpl_at(kpl_listed3(k), i). It inserts nothing, so that what a
// later pass puts around an expression that starts here goes outside.
static void edit_listed(writer *writer, const node *listed) {
  const node *call = listed->parent;
  const parameter *list = listed->symbol->parameter;
  const bool is_called = call->kind == NODE_CALL && call->child == listed;
  const bool is_bracketed = listed->first < listed->at;
  if (is_called) replace_token(writer, call->at, list->traits.rank ? ", " : ", 0");
  if (is_called && is_bracketed) replace_token(writer, listed->first, "kpl_at((");
  replace_tokens(
      writer, listed->at, listed->mark + 1,
      arena_printf(&writer->arena, "%skpl_listed%d(", is_called && !is_bracketed ? "kpl_at(" : "", list->number));
  replace_token(writer, listed->child->last + 1, ")");
}

static void edit_numbers(writer *writer, const node *name) {
  const parameter *list = name->symbol->parameter;
  const node *index = name->next;
  if (name->usage == USED_FOR_SHAPE)
    replace_tokens(writer, name->at, name->mark, arena_printf(&writer->arena, "kpl_length%d", list->number));
  if (!writer->signature->traits.checked || name->parent->kind != NODE_SUBSCRIPT || !index || name->is_unevaluated)
    return;
  if (name->parent->usage == ADDRESS_TAKEN) return; // one past the end is allowed
  insert_before(writer, index->first,
                arena_printf(&writer->arena, "KPL_ITEM(%d, %d, (", list->number, (int)list->traits.length));
  insert_after(writer, index->last, "))");
}

static void edit_names(writer *writer, const node *root) {
  WALK (at, root) {
    const symbol *symbol = at->symbol;
    if (!symbol) continue;
    if (symbol->alias && !is_function_as_number(writer->effects->syntax, at))
      replace_token(writer, at->at, symbol->alias);
    if (is_maths_pointer(writer->effects->syntax, at))
      replace_token(writer, at->at, arena_printf(&writer->arena, "kpl_function_of(%s)", at->op));
    if (is_provided(at) && is_renamed(writer, symbol->name->text))
      replace_tokens(writer, at->at, at->mark, disguise(&writer->arena, symbol->name->text));
    if (at->kind == NODE_LISTED) edit_listed(writer, at);
    if (symbol->parameter && symbol->parameter->kind->is_array) edit_numbers(writer, at);
  }
}

// ---- Functions ----

void start_function(writer *writer, const snippet *statements, const char *head) {
  const syntax *syntax = writer->effects->syntax;
  writer->statements = statements;
  writer->block = syntax ? syntax->functions.items[writer->functions_started++] : NULL;
  writer->renamed.count = 0;
  WRITE(writer, "KPL_INLINE void %s {\n", head);
}

void finish_function(writer *writer) {
  const node *block = writer->block;
  WRITE(writer, "{\n");
  if (block) {
    const bool is_jammed = writer->schedule->jam && block == writer->effects->syntax->body;
    if (is_jammed) open_stretches(writer);
    edit_short_loops(writer, block);
    edit_names(writer, block);
    if (block == writer->effects->syntax->body) {
      open_watches(writer, block);
      edit_aborts(writer);
      edit_scatters(writer);
      edit_exact_sums(writer);
      if (is_jammed) edit_jam(writer);
      if (writer->schedule->bins) edit_bins(writer);
      if (writer->schedule->staging) edit_staged_loop(writer);
      if (writer->schedule->has_few_items) edit_lookahead(writer);
      if (writer->schedule->unrolls_loops) edit_unrolled_loops(writer);
    }
    keep_c_meaning(writer, block);
    edit_number_types(writer, block);
    if (block == writer->effects->syntax->body) close_watches(writer, block);
    print_node(writer, block);
  } else {
    paste_plain_statements(writer);
  }
  WRITE(writer, GENERATED_LINE "}\n}\n#undef acc\n#undef other\n");
}

void write_body(writer *writer) {
  const signature *signature = writer->signature;
  const kernel_traits *traits = &signature->traits;
  start_function(writer, signature->body, "kpl_body(KPL_CONTEXT, kpl_index kpl_i, kpl_acc *kpl_own, bool kpl_final)");
  if (writer->schedule->may_fail)
    WRITE(writer, "#undef KPL_OWN_PLAN\n#undef KPL_OWN_INDEX\n#define KPL_OWN_PLAN kpl_p->plan\n"
                  "#define KPL_OWN_INDEX(d) kpl_i.kpl_is[d]\n");
  for (int d = 0; d < traits->rank; d++) {
    const char *name = introduce_variable(writer, signature->indices[d]);
    WRITE(writer, "const int64_t %s = kpl_i.kpl_is[%d];\n", name, d);
  }
  if (traits->team_size) WRITE(writer, "const int64_t league_size = kpl_i.kpl_league, team_size = KPL_TEAM_SIZE;\n");
  if (traits->pattern == PATTERN_SCAN) WRITE(writer, "const bool final = kpl_final;\n");
  FOR_EACH (parameter, signature->parameters) parameter->kind->declare_local(writer, parameter);
  if (traits->pattern != PATTERN_FOR) introduce_macro(writer, "acc", "(kpl_own->kpl_v)");
  finish_function(writer);
}

// ---- Libraries ----

// GPUs take a library's functions as they are, but must be told where its tables go.
static void place_on_device(writer *writer, const node *declaration) {
  bool has_values = false, is_constant = true;
  EACH_CHILD (variable, declaration) {
    if (variable->kind != NODE_VARIABLE) continue;
    has_values |= variable->child != NULL;
    is_constant &= variable->is_const && variable->child;
  }
  if (has_values) insert_before(writer, declaration->first, is_constant ? "constexpr " : "__device__ ");
}

static void print_libraries(writer *writer, const syntax *syntax) {
  if (syntax->min_blocks) WRITE(writer, "#define KPL_MIN_BLOCKS %s\n", syntax->min_blocks);
  FOR_EACH (declaration, syntax->declarations) {
    if (!(*declaration)->is_reached) continue;
    if (writer->schedule->is_gpu) place_on_device(writer, *declaration);
    edit_short_loops(writer, *declaration);
    edit_names(writer, *declaration);
    open_watches(writer, *declaration);
    keep_c_meaning(writer, *declaration);
    edit_number_types(writer, *declaration);
    close_watches(writer, *declaration);
    print_node(writer, *declaration);
  }
}

void write_libraries(writer *writer) {
  if (writer->effects->syntax)
    print_libraries(writer, writer->effects->syntax);
  else
    paste_plain_libraries(writer);
  WRITE(writer, GENERATED_LINE);
}
