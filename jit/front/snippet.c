// Makes the user's C ready to paste. Included files are spliced in here, so that the source alone decides the binary,
// and #line directives name each piece by its hash, so that no path or label reaches a compiler.
#include "jit/front/snippet.h"
#include "base/files.h"
#include "base/table.h"
#include "base/unicode.h"
#include "base/util.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_INCLUDE_DEPTH = 32 };

// Every kernel has what it may use of the first kind. The second kind belong to the compiler, and change with it.
static const char built_in_headers[] =
    "<float.h><limits.h><math.h><stdbool.h><stddef.h><stdint.h><stdio.h><stdlib.h><tgmath.h>";
static const char standard_headers[] =
    "<assert.h><complex.h><ctype.h><fenv.h><immintrin.h><inttypes.h><stdalign.h><stdarg.h><string.h><time.h>";

void plain_line_ends(text *contents) {
  const char *from = text_string(contents), *end = from + contents->length;
  size_t length = 0;
  if (starts_with(from, "\xef\xbb\xbf")) from += 3;
  while (from < end) {
    const char c = *from++;
    if ((c == '\r' && *from == '\n') || (c == '\n' && *from == '\r')) from++;
    contents->data[length++] = c == '\r' ? '\n' : c;
  }
  text_truncate(contents, length);
}

const char *token_end(const char *at) {
  if (starts_with(at, "/*")) {
    for (at += 2; *at && !(at[0] == '*' && at[1] == '/');) at++;
    return *at ? at + 2 : at;
  }
  if (starts_with(at, "//") || *at == '"' || *at == '\'') {
    const char closer = *at == '/' ? '\n' : *at;
    for (at++; *at && *at != '\n' && *at != closer; at++) at += at[0] == '\\' && at[1];
    return at + (*at && *at != '\n');
  }
  if (!name_character(at)) return at + (starts_with(at, "\\\n") ? 2 : *at != '\0');
  while (name_character(at)) at += name_character(at);
  return at;
}

const char *skip_blanks(const char *at) {
  while (is_blank(*at) || starts_with(at, "/*") || starts_with(at, "//")) at = token_end(at);
  return at;
}

int line_at(const char *start, const char *at) {
  int line = 1;
  for (; start < at; start++) line += *start == '\n';
  return line;
}

// A text that is being spliced, and the chain of those that include it.
typedef struct reading {
  snippet *whole;
  const snippet *piece;
  const char *path;
  const struct reading *includer;
  int depth;
  error *error;
} reading;

static status splice(const reading *reading);

// Finishes a piece whose `original` has been filled.
static status assign_label(snippet *piece, const char *title, error *error) {
  if (piece->original.failed) return OUT_OF_MEMORY(error);
  if (strlen(text_string(&piece->original)) < piece->original.length)
    return FAIL(error, BAD_SOURCE, "%s holds a NUL byte; C must be plain text, such as UTF-8", title);
  plain_line_ends(&piece->original);
  const digest hash = digest_of(text_string(&piece->original), piece->original.length);
  snprintf(piece->name, sizeof piece->name, "kpl-%016" PRIx64, hash.low);
  return OK;
}

// Looks beside the file that includes it, then beside those that include that one, and last in the working folder.
static bool find_header(const reading *reading, const char *name, int length, char path[PATH_MAX], text *contents) {
  for (;; reading = reading->includer) {
    const char *slash = reading && name[0] != '/' ? strrchr(reading->path, '/') : NULL;
    const int folder = slash ? (int)(slash + 1 - reading->path) : 0;
    errno = ENAMETOOLONG;
    if (snprintf(path, PATH_MAX, "%.*s%.*s", folder, slash ? reading->path : "", length, name) < PATH_MAX &&
        file_read(path, MAX_SOURCE_BYTES, contents))
      return true;
    if (!reading || (errno != ENOENT && errno != ENOTDIR)) return false;
  }
}

static status include(const reading *includer, const char *name, int length) {
  snippet *whole = includer->whole, *piece = calloc(1, sizeof *piece);
  if (!piece) return OUT_OF_MEMORY(includer->error);
  piece->next = whole->next;
  whole->next = piece;
  char path[PATH_MAX];
  if (!find_header(includer, name, length, path, &piece->original)) {
    // The compiler raises it, since the line may be under an #if that is false.
    text_printf(&whole->code, "#error cannot include \"%.*s\": %s", length, name, strerror(errno));
    return piece->original.failed ? OUT_OF_MEMORY(includer->error) : OK;
  }
  snprintf(piece->origin.file, sizeof piece->origin.file, "%.*s", (int)sizeof piece->origin.file - 1, path);
  TRY(assign_label(piece, path, includer->error));
  // A file that leads back to itself can only rely on its guard to be skipped.
  for (const reading *outer = includer; outer->includer; outer = outer->includer)
    if (same_string(outer->piece->name, piece->name)) return OK;
  if (includer->depth == MAX_INCLUDE_DEPTH)
    return FAIL(includer->error, BAD_SOURCE, "%s: includes nest deeper than the limit of %d", path, MAX_INCLUDE_DEPTH);
  text_printf(&whole->code, "\n#ifndef KPL_ONCE_%s\n", piece->name + strlen("kpl-"));
  TRY(splice(&(reading){whole, piece, path, includer, includer->depth + 1, includer->error}));
  text_put(&whole->code, "#endif");
  return OK;
}

// What follows `word` and its blanks, if that is the next token; or NULL.
static const char *after_word(const char *at, const char *word) {
  at += strspn(at, " \t");
  if (!starts_with(at, word) || token_end(at) != at + strlen(word)) return NULL;
  return token_end(at) + strspn(token_end(at), " \t");
}

// Writes what stands in for the directive at `*at`, and steps over it; or leaves it to the compiler.
static status replace_directive(const reading *reading, const char **at) {
  text *code = &reading->whole->code;
  const char *pragma = after_word(*at + 1, "pragma"), *name = after_word(*at + 1, "include");
  const char *once = pragma ? after_word(pragma, "once") : NULL;
  if (once) {
    text_printf(code, "#define KPL_ONCE_%s ", reading->piece->name + strlen("kpl-"));
    *at = once;
  }
  if (!name) return OK;
  const size_t length = *name ? 2 + strcspn(name + 1, *name == '<' ? ">\n" : "\"\n") : 1;
  const bool quoted = *name == '"' && name[length - 1] == '"', angled = *name == '<' && name[length - 1] == '>';
  if (quoted) TRY(include(reading, name + 1, (int)length - 2));
  if (quoted || (angled && memmem(built_in_headers, sizeof built_in_headers, name, length)))
    *at = name + length;
  else if (!angled || !memmem(standard_headers, sizeof standard_headers, name, length))
    text_put(code, UNSEEN_HEADER);
  return OK;
}

static status too_long(error *error) {
  return FAIL(error, BAD_ARGUMENT, "the C text, with what it includes, is over the limit of %s",
              phrase_of_bytes(MAX_SOURCE_BYTES).text);
}

static status splice(const reading *reading) {
  text *code = &reading->whole->code;
  const char *name = reading->piece->name;
  int line = 1;
  bool line_is_blank = true, in_directive = false, shifted = false;
  text_printf(code, "#line 1 \"%s\"\n", name);
  for (const char *at = text_string(&reading->piece->original), *end; *at; at = end) {
    end = at;
    if (*at == '#' && line_is_blank) TRY(replace_directive(reading, &end));
    in_directive |= *at == '#' && line_is_blank;
    shifted |= end != at;
    // Under a false #if, the compiler counts spliced lines but skips their #line; so each later directive gets one too.
    if (*at == '\n' && in_directive && shifted) end++, line++, in_directive = false, line_is_blank = true;
    if (end != at) {
      text_printf(code, "\n#line %d \"%s\"\n", line, name);
      if (code->length > MAX_SOURCE_BYTES) return too_long(reading->error);
      if (code->failed) return OUT_OF_MEMORY(reading->error);
      continue;
    }
    end = token_end(at);
    const bool is_comment = starts_with(at, "/*");
    if (is_comment && (end - at < 4 || !starts_with(end - 2, "*/"))) // it would swallow the code after it
      text_printf(code, "\n#line %d \"%s\"\n#error this comment is never closed", line, name);
    else
      text_append(code, at, end - at);
    line += line_at(at, end) - 1;
    in_directive &= *at != '\n';
    line_is_blank = *at == '\n' || (line_is_blank && (is_blank(*at) || is_comment));
  }
  text_put(code, "\n\n"); // two, in case the last character is a backslash
  return code->failed ? OUT_OF_MEMORY(reading->error) : OK;
}

status snippet_make(const char *bytes, size_t length, const place *origin, snippet *snippet, error *error) {
  *snippet = (struct snippet){.origin = *origin};
  if (length > MAX_SOURCE_BYTES) return too_long(error);
  text_append(&snippet->original, bytes, length);
  status result = assign_label(snippet, "the C text", error);
  if (result == OK) result = splice(&(reading){snippet, snippet, origin->line ? origin->file : "", NULL, 0, error});
  if (result != OK) snippet_free(snippet);
  return result;
}

void snippet_free(snippet *snippet) {
  text_free(&snippet->original);
  text_free(&snippet->code);
  for (struct snippet *piece; (piece = snippet->next); free(piece)) {
    snippet->next = piece->next;
    text_free(&piece->original);
  }
}
