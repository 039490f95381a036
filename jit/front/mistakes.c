// Kernels are written between lines of Lua, and pasted from papers, so the usual mistakes are Lua's syntax, Lua's
// numbers and typeset signs. What is noted here is shown only once the compiler has refused the kernel too.
#include "jit/front/mistakes.h"
#include "base/unicode.h"
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"

#include <inttypes.h>

// ---- Syntax ----

static const char *words_for_stray(arena *arena, const token *stray) {
  static const struct {
    uint32_t first, last;
    const char *looks_like, *write;
  } signs[] = {
      {0x2212, 0x2212, "minus sign", "-"},
      {0x2010, 0x2015, "dash", "-"},
      {0xa0, 0xa0, "space", "a plain space"},
      {0x2000, 0x200a, "space", "a plain space"},
      {0x202f, 0x202f, "space", "a plain space"},
      {0x3000, 0x3000, "space", "a plain space"},
      {0x200b, 0x200f, "invisible mark", "nothing there"},
      {0xfeff, 0xfeff, "invisible mark", "nothing there"},
      {0xd7, 0xd7, "times sign", "*"},
      {0xb7, 0xb7, "dot", "*"},
      {0x2217, 0x2219, "times sign", "*"},
      {0x22c5, 0x22c5, "dot", "*"},
      {0xf7, 0xf7, "division sign", "/"},
      {0x2264, 0x2264, "sign", "<="},
      {0x2265, 0x2265, "sign", ">="},
      {0x2260, 0x2260, "sign", "!="},
      {0x2018, 0x2019, "quote", "'"},
      {0x201c, 0x201d, "quote", "\""},
      {0x37e, 0x37e, "question mark", ";"},
  };
  int length;
  const uint32_t point = decode_utf8(stray->word->text, &length);
  if (point < 0x80) return NULL;
  if (length == 1) return "this byte is not UTF-8: save the file as UTF-8";
  for (int n = 0; n < COUNT_OF(signs); n++)
    if (point >= signs[n].first && point <= signs[n].last)
      return arena_printf(arena, "C does not know the Unicode %s U+%04" PRIX32 ": write %s", signs[n].looks_like, point,
                          signs[n].write);
  return arena_printf(arena, "C does not know the Unicode character '%s', U+%04" PRIX32, stray->word->text, point);
}

// What C has in place of a word of Lua's, or NULL.
static const char *c_for_lua_word(const char *word) {
  static const char *const pairs[][2] = {
      {"local", "give a type, as in `double x = 1;`"},
      {"then", "write `if (condition) { ... }`"},
      {"elseif", "write `else if`"},
      {"end", "close a block with }"},
      {"and", "write &&"},
      {"or", "write ||"},
      {"not", "write !"},
      {"nil", "write 0, or NULL for a pointer"},
      {"function", "put functions in a kpl.library"},
      {"repeat", "write `do { ... } while (condition);`"},
      {"math", "write sqrt(x) and M_PI, with no `math.`"},
  };
  for (int n = 0; n < COUNT_OF(pairs); n++)
    if (same_string(word, pairs[n][0])) return pairs[n][1];
  return NULL;
}

static const char *words_for_lua(arena *arena, const char *lua, const char *cure) {
  return arena_printf(arena, "'%s' is Lua, and a kernel is C: %s", lua, cure);
}

// `at` is not the last token.
static const char *words_for_lua_token(arena *arena, const token *at, const token *line_start) {
  const bool follows_statement = at == line_start || is(at - 1, ";") || is(at - 1, "{") || is(at - 1, "}");
  const bool is_member = at > line_start && (is(at - 1, ".") || is(at - 1, "->"));
  if (is(at, "--") && follows_statement &&
      (at[1].follows_space || at[1].line > at->line || (at[1].kind == TOKEN_WORD && at[2].kind == TOKEN_WORD)))
    return words_for_lua(arena, "--", "start a comment with //");
  if (is(at, "~") && is(at + 1, "=")) return words_for_lua(arena, "~=", "write !=");
  if (is(at, "#") && at[1].kind == TOKEN_WORD)
    return words_for_lua(arena, "#", "write kpl_size(x) for a view, or kpl_len(x) for a list");
  if (is(at, "for") && at[1].kind == TOKEN_WORD)
    return words_for_lua(arena, "for k = ...", "write `for (int k = 0; k < n; k++) { ... }`");
  const char *cure = at->kind == TOKEN_WORD && !at->word->symbol && !is_member ? c_for_lua_word(at->word->text) : NULL;
  if (is(at, "end") && at[1].kind == TOKEN_MARK && at[1].line == at->line && !is(at + 1, ";")) return NULL;
  return cure ? words_for_lua(arena, at->word->text, cure) : NULL;
}

static bool share_line(const token *a, const token *b) {
  return a->kind != TOKEN_END && a->file == b->file && a->line == b->line;
}

// Looks along the line of `culprit`.
static bool note_foreign_syntax(reader *reader, const token_list *tokens, const token *culprit) {
  const token *start = culprit;
  while (start > tokens->items && share_line(start - 1, culprit)) start--;
  for (const token *at = start; share_line(at, culprit); at++) {
    const char *words =
        at->kind == TOKEN_STRAY ? words_for_stray(reader->arena, at) : words_for_lua_token(reader->arena, at, start);
    if (!words) continue;
    note_mistake(reader, remark_at(at, words));
    return true;
  }
  return false;
}

void note_syntax_mistake(reader *reader, const token_list *tokens, int at, const char *expected) {
  const token *culprit = &tokens->items[at];
  if (note_foreign_syntax(reader, tokens, culprit) || at == 0 || culprit[-1].kind == TOKEN_END) return;
  const token *before = culprit - 1;
  const bool ends_line = !share_line(culprit, before);
  if (ends_line && note_foreign_syntax(reader, tokens, before)) return;
  if (!same_string(expected, ";") || same_string(before->file, GENERATED_FILE)) return;
  // On one line, two names side by side may be a compiler's own syntax.
  const bool starts_statement =
      culprit->kind == TOKEN_WORD && before->kind != TOKEN_WORD && !may_be_foreign_macro(culprit->word->text);
  const bool ends_block = is(culprit, "}") || culprit->kind == TOKEN_END;
  if (!ends_block && !starts_statement && !(ends_line && culprit->kind == TOKEN_WORD)) return;
  remark missing = remark_at(before, "expected a ';' to end this statement");
  missing.column = before->from_macro ? 0 : missing.column + before->word->length;
  note_mistake(reader, missing);
}

// ---- Meaning ----

static const char *path_of(arena *arena, const syntax *syntax, const node *name) {
  enum { LONGEST = 8 };
  const char *path = name->op;
  const token *dot = &syntax->tokens.items[name->at + 1];
  for (int n = 0; n < LONGEST && is(dot, ".") && dot[1].kind == TOKEN_WORD; n++, dot += 2)
    path = arena_printf(arena, "%s.%s", path, dot[1].word->text);
  return path;
}

static void note_undeclared(reader *reader, const syntax *syntax, const node *name) {
  arena *arena = reader->arena;
  const token *token = &syntax->tokens.items[name->at];
  const char *path = word_for(reader, path_of(arena, syntax, name))->text, *cure = c_for_lua_word(name->op);
  const bool in_body = name->at >= syntax->body->first;
  const bool is_type = name->parent->kind == NODE_DECLARATION || name->parent->kind == NODE_TYPE;
  const char *format = "'%s' is not among the arguments, and nothing declares it";
  if (!in_body) format = "nothing declares '%s' here, and only the body sees the arguments";
  if (is_type) format = "there is no type '%s'; a struct comes with an argument, or in a library's `use`";
  if (is_ours(name->op)) format = "there is no built-in '%s'";
  if (is(token, "acc") && in_body) format = "only a parallel_reduce or a parallel_scan has '%s'";
  if (is(token, "final") && in_body) format = "only a parallel_scan has '%s'";
  if (in_body && is_among("league_rank league_size team_rank team_size", name->op))
    format = "only a team policy has '%s': launch over kpl.team";
  remark mistake = remark_at(token, cure ? words_for_lua(arena, name->op, cure) : arena_printf(arena, format, path));
  mistake.missing = path;
  mistake.is_function = name->symbol->kind == SYMBOL_BUILT_IN;
  mistake.may_be_misspelt = !cure && !starts_with(format, "only");
  note_mistake(reader, mistake);
  doubt(reader, token, arena_printf(arena, "'%s', which it does not know", name->op));
}

// The number of the launch that makes an operand floating-point, if there is one.
static const char *lua_number_in(const node *operand) {
  WALK (at, operand) {
    if (is_named(at, SYMBOL_ARGUMENT) && at->type->kind == C_FLOATING && at->type->size == 8)
      return at->symbol->name->text;
  }
  return NULL;
}

static const char *words_for_operator(arena *arena, const node *node) {
  const struct node *left = node->child, *right = left->next;
  const struct node *real = left->type->kind == C_FLOATING ? left : right->type->kind == C_FLOATING ? right : NULL;
  const char *op = node->op;
  const bool is_shift = starts_with(op, "<<") || starts_with(op, ">>"), is_bitwise = strchr("&|^", *op) && op[1] != *op;
  if (is_op(right, NODE_UNARY, "*") && *op == '*' && is_c_number(right->child->type))
    return "C has no **: write pow(x, y)";
  if (!real || (*op != '%' && !is_shift && !is_bitwise)) return NULL;
  if (*op == '^') return "'^' is exclusive or in C, and takes integers: for a power write pow(x, y), or x * x";
  const char *name = lua_number_in(real), *other_cure = *op == '%' ? ", or write fmod(x, y)" : "";
  if (!name) return arena_printf(arena, "'%s' takes integers, and this is floating-point: cast it%s", op, other_cure);
  return arena_printf(arena,
                      "'%s' takes integers, and '%s' is a double, as every Lua number is: pass it as kpl.int64(%s)%s",
                      op, name, name, other_cure);
}

static const char *words_for_assignment(arena *arena, const node *target) {
  while (target->kind == NODE_SUBSCRIPT || is_op(target, NODE_MEMBER, ".")) target = target->child;
  if (is_named(target, SYMBOL_INDEX))
    return arena_printf(arena, "the index '%s' is read-only: change a copy", target->op);
  if (!is_named(target, SYMBOL_ARGUMENT) || !target->symbol->parameter->kind->is_value) return NULL;
  return arena_printf(arena, "the argument '%s' is read-only: change a copy, or pass a view",
                      target->symbol->name->text);
}

static const char *words_for_list(arena *arena, const node *name) {
  const parameter *list = name->symbol->parameter;
  const bool is_called = name->parent->kind == NODE_CALL && name->parent->child == name;
  const node *entry = name->parent->kind == NODE_SUBSCRIPT && name->parent->child == name ? name->parent : NULL;
  if (entry && name->next->type->kind == C_FLOATING)
    return "an index must be an integer, and every Lua number is a double: pass it as kpl.int64(k)";
  if (entry && list->kind->is_array && entry->parent->kind == NODE_CALL && entry->parent->child == entry)
    return arena_printf(arena, "'%s' holds no views: it is empty, or a list of numbers", list->name);
  if (entry && list->kind->is_indexed && strchr(list->name, '.'))
    return arena_printf(arena, "'%s' is a view: write %s(i), with round brackets", list->name, list->name);
  if (is_called && list->kind->is_list)
    return arena_printf(arena, "'%s' is a list of views: write %s[k](i)", list->name, list->name);
  if (is_called && name->type->kind == C_ARRAY)
    return arena_printf(arena, "'%s' is a list of numbers: write %s[k]", list->name, list->name);
  if (is_called && list->kind->is_value)
    return arena_printf(arena, "'%s' is a scalar, and not a view: it takes no indices", list->name);
  const bool is_operand =
      name->parent->kind == NODE_BINARY
          ? *name->parent->op != ','
          : name->parent->kind == NODE_ASSIGN && (name->parent->child == name || is_c_number(name->parent->type));
  if (!is_operand || !list->kind->is_indexed) return NULL;
  return arena_printf(arena, "'%s' is a view: for an element write %s(%.*s)", list->name, list->name,
                      (int)max64(3 * list->traits.rank - 2, 0), "i, j, k, l, m, n, o, p");
}

// A standard function is a macro, which would garble the declaration.
static const char *words_for_function(arena *arena, const token *name) {
  if (!is_standard_macro(name->word->text) || name->word->was_undefined || !is(name + 1, "(")) return NULL;
  return arena_printf(arena, "every kernel has '%s' already: drop this declaration, or give your function another name",
                      name->word->text);
}

void note_mistake_in(reader *reader, const syntax *syntax, const node *node) {
  if (is_named(node, SYMBOL_UNDECLARED) || is_function_as_number(syntax, node))
    return note_undeclared(reader, syntax, node);
  if (reader->effects->mistakes.count == MAX_MISTAKES) return;
  const char *words = NULL;
  if (is_named(node, SYMBOL_ARGUMENT)) words = words_for_list(reader->arena, node);
  if (node->kind == NODE_FUNCTION) words = words_for_function(reader->arena, &syntax->tokens.items[node->at]);
  if (node->kind == NODE_BINARY || node->kind == NODE_ASSIGN) words = words_for_operator(reader->arena, node);
  if (!words && (node->kind == NODE_ASSIGN || node->kind == NODE_STEP))
    words = words_for_assignment(reader->arena, node->child);
  if (words) note_mistake(reader, remark_at(&syntax->tokens.items[node->at], words));
}
