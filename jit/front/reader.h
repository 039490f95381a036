// The front end reads the user's C in four steps, which share a `reader`:
//
//   lexer.c                       text to tokens
//   preprocessor.c, macros.c      directives, and the user's macros. Ours stay as they are, and are read as syntax
//   parse_*.c                     tokens to a tree, whose names have symbols and whose expressions have types
//   flow.c, effects.c             what each node is used for, and the summary of it all
//
// It never judges that C is valid: the real compiler does. When it meets what it does not understand, it gives up, by
// a long jump, and the kernel is compiled from its plain text and not optimised. All its memory is in one arena.
#ifndef KPL_JIT_FRONT_READER_H
#define KPL_JIT_FRONT_READER_H

#include "jit/signature.h"

// What a name has to do with the arguments. Only the first applies outside the body.
enum {
  NAME_MENTIONED = 1 << 0, // it may be the name of a struct that an argument brings
  NAME_REACHED = 1 << 1,   // an argument of this name would be used
  NAME_NEEDED = 1 << 2,    // and it has no other meaning
  NAME_AS_VALUE = 1 << 3,  // it stands somewhere without a ( after it
  NAME_IS_SYNTAX = 1 << 4, // it is a macro or a type, so an argument that hid it would change how the body reads
};

enum { MAX_PATH_BYTES = 256 }; // of a name with its fields: gas.gamma

// There is one word for each spelling, and it holds what that spelling means at this point in the text.
typedef struct word {
  const char *text;
  int length;
  uint32_t hash;
  struct macro *macro;
  struct symbol *symbol, *tag;
  struct symbol *outermost;      // its meaning if nothing declares it, once that has been looked up
  bool is_keyword, is_specifier; // as keywords.h has them
  uint8_t name_flags;
  bool seems_declared, seems_local, seems_uncalled, may_be_type; // the guesses of unparsed.c
  bool was_undefined;                                            // by an #undef
  bool is_listed;                                                // among the built-ins that are reached
} word;

typedef enum token_kind {
  TOKEN_END,
  TOKEN_WORD,
  TOKEN_NUMBER,
  TOKEN_CHARACTER,
  TOKEN_STRING,
  TOKEN_MARK,   // an operator or a bracket
  TOKEN_PRAGMA, // its word is all that follows `pragma`
  TOKEN_STRAY,  // what C has no use for
  TOKEN_END_OF_MACRO,
} token_kind;

typedef struct token {
  word *word;
  const char *file; // as #line directives name it
  int line, column; // from 1. What a macro's own text gives stands where the macro was used
  token_kind kind : 8;
  bool starts_line : 1, follows_space : 1;
  bool from_macro : 1;
  bool is_scanned : 1; // it has had its chance to expand
  bool is_final : 1;   // it names a macro inside that macro's own expansion, so never expands
} token;

typedef ARRAY(token) token_list;

static inline bool is(const token *token, const char *text) {
  return token->word->text[0] == text[0] && same_string(token->word->text, text) && token->kind != TOKEN_PRAGMA;
}

// Something to say about a place in the user's C.
typedef struct remark {
  const char *file;
  int line, column;
  const char *words;
  const char *missing; // the name, if the remark is that nothing declares it
  bool may_be_misspelt;
  bool is_function; // the missing name is that of a standard function, which a compiler may know
} remark;

typedef ARRAY(remark) remark_list;

typedef struct reader {
  arena *arena;
  const signature *signature;
  bool is_gpu;
  bool in_body;
  bool has_system_header; // in text that could not be parsed
  jmp_buf escape;
  struct effects *effects;

  word **words; // a hash table
  int word_count, word_capacity;
  ARRAY(word *) names; // those with `name_flags`
  int64_t macro_work;  // the tokens that macros have made
  int64_t token_count; // that the text has given
} reader;

word *intern(reader *reader, const char *text, size_t length);
static inline word *word_for(reader *reader, const char *text) { return intern(reader, text, strlen(text)); }
void note_name(reader *reader, word *name, int flags);

static inline remark remark_at(const token *token, const char *words) {
  return (remark){.file = token->file, .line = token->line, .column = token->column, .words = words};
}

// Notes that the code is not understood, and why, but reads on.
void doubt(reader *reader, const token *token, const char *why);
enum { MAX_MISTAKES = 16 };
// Notes what is surely wrong, to be shown if the compiler agrees that something is.
void note_mistake(reader *reader, remark mistake);
// Stops reading. `why` completes "kpl does not read ...".
_Noreturn void give_up(reader *reader, const token *token, const char *why);
// Stops reading, and refuses the kernel for being over a limit.
_Noreturn void refuse(reader *reader, const token *token, const char *words);

enum { OUT_OF_ARENA = 1, GAVE_UP };

#endif
