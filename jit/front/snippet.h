// A piece of the user's C: how it enters generated source, and how a compiler's words about it find their way back.
#ifndef KPL_JIT_SNIPPET_H
#define KPL_JIT_SNIPPET_H

#include "base/error.h"
#include "base/text.h"

// A line of the user's script. `line` is 0 if there is no script.
typedef struct place {
  char file[512];
  int line;
} place;

// The file name that #line directives give to everything that is not the user's.
#define GENERATED_FILE "kpl-generated"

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
// The number of the line that `at` is in.
int line_at(const char *start, const char *at);

// A name in the user's C, on a line that does not compile.
typedef struct mention {
  const char *word;
  int length;
  char next;          // the first character after it that is not blank
  int argument_count; // if that is a '('
  bool in_body;
} mention;

// Returns whether it has written to `advice`, which starts empty, something better than the compiler's words.
typedef bool adviser(const void *data, const mention *mention, const char *words, text *advice);

// The user's parts of one kernel, and the call that launched it.
typedef struct provenance {
  const snippet *const *snippets; // the body first, if it is the user's
  int count;
  const place *launch;
  adviser *advise; // or NULL
  const void *advice_data;
} provenance;

// Appends "script.lua:12: <words>", and on the next line the C that stands there, for a `file` and `line` as the
// compiler knows them. False, and nothing appended, if that is generated code.
bool explain_line(const provenance *provenance, const char *file, int line, const char *words, text *message);
// Appends the errors of a compiler's log, each at the user's line, with no generated code.
void explain_log(const provenance *provenance, const char *log, text *message);

#endif
