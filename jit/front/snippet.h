// A piece of the user's C: its text, where it came from, and how it enters generated source.
#ifndef KPL_JIT_SNIPPET_H
#define KPL_JIT_SNIPPET_H

#include "base/error.h"
#include "base/text.h"
#include "base/util.h"

// A line of the user's script. `line` is 0 if there is no script.
typedef struct place {
  char file[512];
  int line;
} place;

// The file name that #line directives give to everything that is not the user's.
#define GENERATED_FILE "kpl-generated"
#define GENERATED_LINE "#line 1 \"" GENERATED_FILE "\"\n"

// Marks source that reads a header which we have not seen, and so must not be cached on disk.
#define UNSEEN_HEADER "/* kpl: unseen header */"

enum { MAX_SOURCE_BYTES = 16 << 20 };

typedef struct snippet {
  char name[24];        // the file name in its #line directives: "kpl-", and a hash of the text in hex
  text original;        // with no byte-order mark, and plain line ends
  text code;            // ready to paste: a #line directive first, includes spliced in, and a newline last
  place origin;         // the call that handed it over; of an included file, its path
  struct snippet *next; // the files that it includes, in a chain; they have no `code`
} snippet;

// Splices in the files that it includes with quotes, looking beside the script and then in the working folder, and
// blanks the standard headers that every kernel has anyway. On failure there is nothing to free.
status snippet_make(const char *bytes, size_t length, const place *origin, snippet *snippet, error *error);
void snippet_free(snippet *snippet);

// Drops a byte-order mark, and makes each line end one \n, as Lua does inside a long string.
void plain_line_ends(text *contents);
// The end of the comment, string, character constant or word of C that starts at `at`; or else of its one character.
const char *token_end(const char *at);
// Comments count as blanks.
const char *skip_blanks(const char *at);
static inline bool is_word(const char *at, const char *end, const char *word) {
  return (size_t)(end - at) == strlen(word) && starts_with(at, word);
}
// The number of the line that `at` is in.
int line_at(const char *start, const char *at);

#endif
