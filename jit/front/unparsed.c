// With no tree, all that is known of a word is its neighbours and how deep in braces it stands. Each guess here errs so
// that the user's own meaning wins, and the worst outcome is a name that the compiler misses.
#include "jit/front/unparsed.h"
#include "base/unicode.h"
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"

typedef struct scanner {
  reader *reader;
  const char *earlier, *last; // the two tokens before this one
  int depth;                  // in braces
  bool is_library, in_directive, in_enum, in_first_value;
  bool in_static; // a declaration that has that word, as far as its first value ends
} scanner;

static bool spells(const char *token, const char *word) { return is_word(token, token + name_length(token), word); }

static bool follows_member_mark(const scanner *scanner) {
  return (*scanner->last == '.' && !is_digit(*scanner->earlier)) || (*scanner->last == '>' && *scanner->earlier == '-');
}

// As `x` does in `double x` and in `#define x`.
static bool follows_type(const scanner *scanner) {
  const char *last = scanner->last;
  if (!name_length(last) || spells(scanner->earlier, "define")) return false;
  const word *word = intern(scanner->reader, last, name_length(last));
  return word->may_be_type || is_type_word(word->text) || is_among("define auto void struct union enum", word->text);
}

static bool is_assignment(const char *mark) { return mark[0] == '=' && mark[1] != '='; }

// Whether the word before `next` may be the user's own.
static bool may_be_declared(const scanner *scanner, const char *next) {
  const bool is_type = name_length(next), is_first_in_list = strchr("{,", *scanner->last);
  const bool is_outside_functions = scanner->is_library && !scanner->depth && !scanner->in_first_value;
  if (follows_member_mark(scanner) || follows_type(scanner) || (scanner->in_enum && is_first_in_list)) return true;
  if (scanner->in_directive) return false;
  return is_assignment(next) || (is_outside_functions && !is_type && *next != '*');
}

// Notes a word, and each path that starts with it.
static void list_paths(reader *reader, const char *at, size_t length, int flags) {
  char path[MAX_PATH_BYTES];
  for (size_t used = 0; length && used + length < sizeof path; length = name_length(at)) {
    memcpy(path + used, at, length);
    used += length;
    at = skip_blanks(at + length);
    note_name(reader, intern(reader, path, used), *at == '(' ? flags & ~NAME_AS_VALUE : flags);
    if (*at != '.') return;
    at = skip_blanks(at + 1);
    path[used++] = '.';
  }
}

static void scan_maths(scanner *scanner, const word *word) {
  reader *reader = scanner->reader;
  scanner->in_static |= !scanner->in_directive && same_string(word->text, "static");
  note_own_maths(reader, word->text);
  const bool needs_constant = (scanner->is_library && scanner->in_first_value) || scanner->in_static;
  reader->effects->needs_library_maths |= needs_constant && is_own_maths(word->text);
}

static void scan_word(scanner *scanner, const char *at, size_t length) {
  reader *reader = scanner->reader;
  word *word = intern(reader, at, length);
  const char *next = skip_blanks(at + length);
  word->seems_declared |= may_be_declared(scanner, next);
  word->seems_uncalled |= *next != '(';
  const bool is_set = is_assignment(next) && !follows_member_mark(scanner); // which no argument can be
  word->seems_local |= !scanner->is_library && !scanner->in_directive && (is_set || follows_type(scanner));
  word->may_be_type = !scanner->in_directive && !word->is_keyword && name_length(next);
  scan_maths(scanner, word);
  note_word(reader, word);
  // Only the body sees the arguments, and a library's macros may be expanded there.
  const bool may_be_argument = (!scanner->is_library || scanner->in_directive) && !follows_member_mark(scanner);
  list_paths(reader, at, length, may_be_argument ? NAME_REACHED | NAME_AS_VALUE : 0);
}

static void scan_mark(scanner *scanner, const char *at) {
  if (*at == '#') scanner->in_directive = true;
  if (*at == '#' && at[1] == '#') scanner->reader->effects->needs_library_maths = true;
  if (*at == '<' && spells(scanner->last, "include")) scanner->reader->has_system_header = true;
  if (scanner->in_directive) return;
  scanner->depth += (*at == '{') - (*at == '}');
  if (*at == '{') scanner->in_enum = spells(scanner->last, "enum") || spells(scanner->earlier, "enum");
  if (*at == '}') scanner->in_enum = false;
  if (*at == ';' || (*at == '{' && *scanner->last == ')')) scanner->in_static = false;
  if (!scanner->depth && (*at == '=' || *at == ';')) scanner->in_first_value = *at == '=';
}

static void scan(reader *reader, const snippet *snippet, bool is_library) {
  scanner scanner = {.reader = reader, .earlier = ";", .last = ";", .is_library = is_library};
  for (const char *at = text_string(&snippet->code); *at; at = token_end(at)) {
    if (*at == '\n' && scanner.in_directive && *scanner.last != '\\') {
      scanner.in_directive = false;
      scanner.earlier = scanner.last = ";";
    }
    if (is_blank(*at)) continue;
    if (name_length(at))
      scan_word(&scanner, at, name_length(at));
    else
      scan_mark(&scanner, at);
    scanner.earlier = scanner.last;
    scanner.last = at;
  }
}

// A system header declares its own names, and an alias would upset it.
static void list_standard_names(reader *reader) {
  const signature *signature = reader->signature;
  if (reader->has_system_header) return;
  FOR_EACH (parameter, signature->parameters)
    intern(reader, parameter->name, strcspn(parameter->name, "."))->seems_declared = true;
  for (int d = 0; d < signature->traits.rank; d++) word_for(reader, signature->indices[d])->seems_declared = true;
  FOR_EACH (name, reader->names) {
    if (!(*name)->is_listed || (*name)->seems_declared) continue;
    if ((*name)->seems_uncalled && has_function((*name)->text)) {
      note_word(reader, word_for(reader, "kpl_function_of"));
      PUSH(reader->arena, &reader->effects->unparsed_pointers, (*name)->text);
    }
    const char *alias = alias_of(reader->arena, (*name)->text);
    if (!alias) continue;
    note_word(reader, word_for(reader, alias));
    PUSH(reader->arena, &reader->effects->unparsed_standard_names, (*name)->text);
  }
}

void list_unparsed_words(reader *reader) {
  const signature *signature = reader->signature;
  reader->in_body = true;
  FOR_EACH (name, reader->names) (*name)->name_flags &= NAME_MENTIONED;
  FOR_EACH (library, signature->libraries) scan(reader, *library, true);
  FOR_EACH (leaf, signature->leaves) {
    if (leaf->operation) continue;
    scan(reader, leaf->init, false);
    scan(reader, leaf->join, false);
  }
  scan(reader, signature->body, false);
  for (int n = 0; n < reader->names.count; n++) {
    word *path = reader->names.items[n];
    if (intern(reader, path->text, strcspn(path->text, "."))->seems_local) path->name_flags &= NAME_MENTIONED;
  }
  list_standard_names(reader);
  reader->effects->needs_library_maths |= reader->has_system_header || signature->has_unseen_macros;
}
