// Turns the logs of gcc, clang, NVRTC and hiprtc into errors at the lines of the user's script.
#include "jit/diagnose.h"
#include "base/files.h"
#include "base/util.h"
#include "jit/edits.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ERRORS = 5, MAX_SHOWN = 160, MAX_SCRIPT_BYTES = 64 << 20, MAX_BRACKET_DEPTH = 256 };

// A point in the user's C; or nowhere, if `piece` is NULL.
typedef struct spot {
  const snippet *piece;
  bool is_file;     // it was included
  int line, column; // from 1; the column is 0 if it is not known
} spot;

static spot spot_named(const provenance *provenance, const char *name, size_t length, int line) {
  for (int n = 0; n < provenance->count && length; n++)
    for (const snippet *piece = provenance->snippets[n]; piece; piece = piece->next)
      if (strlen(piece->name) == length && memcmp(piece->name, name, length) == 0)
        return (spot){piece, piece != provenance->snippets[n], line, 0};
  return (spot){0};
}

static spot spot_at(const snippet *piece, const char *at) {
  const char *start = text_string(&piece->original), *newline = memrchr(start, '\n', at - start);
  return (spot){piece, false, line_at(start, at), (int)(at - (newline ? newline + 1 : start)) + 1};
}

// ---- From a spot to the script ----

// Whether the `length` bytes at `at` are the whole of a string: Lua's, C's, or a raw one of C++.
static bool is_literal(const char *script, const char *at, size_t length) {
  if (at == script) return false;
  if (at[-1] == '"' || at[-1] == '\'') return at[length] == at[-1];
  if (at[-1] == '(') return at - script > 1 && at[-2] == '"' && at[length] == ')';
  return at[length] == ']' && (at[-1] == '[' || (at[-1] == '\n' && at - script > 1 && at[-2] == '['));
}

// The line on which `piece` starts as a literal in the script of `call`, the nearest to the call if there are several;
// or 0.
static int find_literal(const snippet *piece, const place *call) {
  text script = {0};
  const text *wanted = &piece->original;
  if (!call || !call->line || !wanted->length) return 0;
  if (file_read(call->file, MAX_SCRIPT_BYTES, &script)) plain_line_ends(&script);
  const char *start = text_string(&script), *end = start + script.length, *counted = start;
  const int height = line_at(wanted->data, wanted->data + wanted->length) - 1;
  int64_t least = INT64_MAX;
  int best = 0, line = 1;
  for (const char *at = start; (at = memmem(at, end - at, wanted->data, wanted->length)); at++) {
    if (!is_literal(start, at, wanted->length)) continue;
    line += line_at(counted, at) - 1;
    counted = at;
    // Lua gives a call the line that it starts on, so a literal that follows it closely is its own.
    const int64_t distance = line >= call->line ? line - call->line : 4 * max64(call->line - line - height, 1);
    if (distance < least) least = distance, best = line;
  }
  text_free(&script);
  return best;
}

static void put_place(const place *place, text *message) {
  if (place && place->line) text_printf(message, "%s:%d: ", place->file, place->line);
}

static void put_spot(const provenance *provenance, spot spot, text *message) {
  const place *origin = &spot.piece->origin;
  if (spot.is_file) return text_printf(message, "%s:%d: ", origin->file, spot.line);
  // Equal texts share a snippet, so a body's origin may be some other launch.
  const bool is_body = spot.piece == provenance->snippets[0];
  const place *calls[] = {is_body && provenance->launch ? provenance->launch : origin, origin};
  for (int n = 0; n < COUNT_OF(calls); n++) {
    const int first = find_literal(spot.piece, calls[n]);
    if (first) return text_printf(message, "%s:%d: ", calls[n]->file, first + spot.line - 1);
  }
  put_place(calls[0], message);
  text_printf(message, "line %d of the %s: ", spot.line, is_body ? "body" : "C text");
}

// A spot past the end moves to the last line that holds anything.
static const char *line_of(spot *spot) {
  const char *at = text_string(&spot->piece->original), *end = at + spot->piece->original.length;
  while (end > at && is_blank(end[-1])) end--;
  int line = 1;
  for (const char *newline; line < spot->line && (newline = memchr(at, '\n', end - at)); line++) at = newline + 1;
  if (line != spot->line) spot->line = line, spot->column = 0;
  return at;
}

static void explain(const provenance *provenance, spot spot, const char *words, text *message) {
  const char *line = line_of(&spot);
  const int indent = (int)strspn(line, " \t"), caret = spot.column - 1 - indent;
  int length = (int)strcspn(line += indent, "\n");
  while (length && is_blank(line[length - 1])) length--;
  put_spot(provenance, spot, message);
  text_printf(message, "%s\n    %.*s%s", words, (int)min64(length, MAX_SHOWN), line, length > MAX_SHOWN ? " ..." : "");
  if (caret < 0 || caret > min64(length, MAX_SHOWN)) return;
  text_put(message, "\n    ");
  for (int n = 0; n < caret; n++)
    if ((line[n] & 0xc0) != 0x80) text_put(message, line[n] == '\t' ? "\t" : " "); // one for each character of UTF-8
  text_put(message, "^");
}

bool explain_line(const provenance *provenance, const char *file, int line, const char *words, text *message) {
  const spot spot = spot_named(provenance, file, strlen(file), line);
  if (spot.piece) explain(provenance, spot, words, message);
  return spot.piece != NULL;
}

static spot spot_of_remark(const provenance *provenance, const remark *remark) {
  spot spot = spot_named(provenance, remark->file, remark->file ? strlen(remark->file) : 0, remark->line);
  spot.column = remark->column;
  return spot;
}

bool explain_remark(const provenance *provenance, const remark *remark, text *message) {
  const spot spot = spot_of_remark(provenance, remark);
  if (spot.piece) explain(provenance, spot, remark->words, message);
  return spot.piece != NULL;
}

void put_remarks_place(const provenance *provenance, const remark *remark, text *message) {
  const spot spot = spot_of_remark(provenance, remark);
  if (spot.piece) put_spot(provenance, spot, message);
}

// ---- Mistakes that compilers find only in the code after the user's ----

static bool is_inert(const char *at) { return is_blank(*at) || starts_with(at, "//") || starts_with(at, "/*"); }

// Brackets are counted only in text with no directives, or when `despite_directives`: those can hide or supply some.
static spot find_imbalance(const snippet *piece, bool despite_directives, phrase *words) {
  static const char openers[] = "([{", closers[] = ")]}";
  const char *open[MAX_BRACKET_DEPTH], *stray = NULL;
  int depth = 0;
  bool in_directive = false;
  if (!despite_directives && strstr(text_string(&piece->code) + 1, "\n#error")) return (spot){0};
  for (const char *at = text_string(&piece->original); *at; at = token_end(at)) {
    in_directive = *at == '#' || (in_directive && *at != '\n');
    if ((in_directive && !despite_directives) || depth == MAX_BRACKET_DEPTH) return (spot){0};
    if (in_directive || stray) continue;
    if (strchr(openers, *at)) open[depth++] = at;
    if (!strchr(closers, *at)) continue;
    if (depth && *open[depth - 1] == openers[strchr(closers, *at) - closers])
      depth--;
    else
      stray = at;
  }
  // A ')' or ']' inside braces lacks its opener; any other misfit leaves the latest opener unclosed.
  if (stray && (!depth || *open[depth - 1] == '{')) {
    snprintf(words->text, sizeof words->text, "unexpected '%c', which has nothing to close", *stray);
    return spot_at(piece, stray);
  }
  if (!depth) return (spot){0};
  const char opener = *open[depth - 1];
  snprintf(words->text, sizeof words->text, "expected a '%c' to close this '%c'",
           closers[strchr(openers, opener) - openers], opener);
  return spot_at(piece, open[depth - 1]);
}

static bool explain_imbalance(const provenance *provenance, bool despite_directives, text *message) {
  for (int n = 0; n < provenance->count; n++) {
    phrase words;
    const spot spot = find_imbalance(provenance->snippets[n], despite_directives, &words);
    if (spot.piece) return explain(provenance, spot, words.text, message), true;
  }
  return false;
}

// The end of the first piece that stops in the middle of a statement.
static spot find_loose_end(const provenance *provenance) {
  for (int n = 0; n < provenance->count; n++) {
    const char *last = NULL;
    bool in_directive = false;
    for (const char *at = text_string(&provenance->snippets[n]->original); *at; at = token_end(at)) {
      in_directive = *at == '#' || (in_directive && *at != '\n');
      if (!in_directive && !is_inert(at)) last = at;
    }
    if (last && *last != ';' && *last != '}') return spot_at(provenance->snippets[n], token_end(last));
  }
  return (spot){0};
}

static spot find_word(const provenance *provenance, const char *word, size_t length) {
  for (int n = 0; n < provenance->count; n++)
    for (const snippet *piece = provenance->snippets[n]; piece; piece = piece->next)
      for (const char *at = text_string(&piece->original); *at; at = token_end(at))
        if (token_end(at) - at == (ptrdiff_t)length && memcmp(at, word, length) == 0) {
          spot spot = spot_at(piece, at);
          spot.is_file = piece != provenance->snippets[n];
          return spot;
        }
  return (spot){0};
}

// ---- Mistakes that compilers blame on our macros ----

// `*at` moves from a call's '(' to its ')'.
static int count_arguments(const char **at) {
  int commas = 0, depth = 1;
  bool is_empty = true;
  for (++*at; **at; *at = token_end(*at)) {
    depth += (strchr("([{", **at) != NULL) - (strchr(")]}", **at) != NULL);
    if (!depth) break;
    commas += depth == 1 && **at == ',';
    is_empty &= is_inert(*at);
  }
  return is_empty ? 0 : commas + 1;
}

// Asks about each name on the spot's line, and each call that spans it.
static bool explain_misuse(const provenance *provenance, spot spot, const char *words, text *message) {
  const char *line = line_of(&spot), *line_end = line + strcspn(line, "\n");
  text hint = {0};
  bool found = false, is_member = false;
  for (const char *at = text_string(&spot.piece->original); at < line_end && !found; at = token_end(at)) {
    if (is_letter(*at) && !is_member) {
      const char *end = token_end(at);
      mention mention = {at, (int)(end - at), .in_body = spot.piece == provenance->snippets[0]};
      mention.next = *(end += strspn(end, " \t"));
      if (mention.next == '(') mention.argument_count = count_arguments(&end);
      text_truncate(&hint, 0);
      found = end >= line && provenance->hint(provenance->hint_data, &mention, words, &hint) && !hint.failed;
    }
    if (found) {
      struct spot name = spot_at(spot.piece, at);
      name.is_file = spot.is_file;
      explain(provenance, name, hint.data, message);
    }
    if (!is_inert(at)) is_member = *at == '.' || (*at == '>' && at > spot.piece->original.data && at[-1] == '-');
  }
  text_free(&hint);
  return found;
}

// ---- Reading a log ----

static const char *after(const char *string, const char *mark) {
  const char *at = strstr(string, mark);
  return at ? at + strlen(mark) : NULL;
}

static void cut(char *from, const char *to) { memmove(from, to, strlen(to) + 1); }

// Takes out of a compiler's words what only we, or its options, put there.
static phrase plain_words(const char *words) {
  static const char *const lead_ins[][2] = {
      {"#error directive: ", ""},
      {"#error ", ""},
      {"call to ", "attribute error: "},
      {"call to ", "' attribute: "},
      {"static assertion failed with \"", ""},
      {"static assertion failed due to", "': "},
      {"static assertion failed: \"", ""},
      {"static assertion failed: ", ""},
      {"static_assert failed", " \""},
  };
  static const char *const disguises[] = {"kpl_arg_", "kpl_std_", "kpl_device::", "__builtin_", "'kpl_body' "};
  for (int n = 0; n < COUNT_OF(lead_ins); n++) {
    const char *rest =
        starts_with(words, lead_ins[n][0]) ? after(words + strlen(lead_ins[n][0]), lead_ins[n][1]) : NULL;
    if (rest && *rest) words = rest;
  }
  if (strstr(words, "member 'kpl_") || strstr(words, "member \"kpl_") || strstr(words, "member named 'kpl_"))
    words = "this built-in takes a view, a ref or a span";
  phrase result;
  char *start = result.text, *at;
  snprintf(start, sizeof result.text, "%.*s", (int)sizeof result.text - 1, words);
  for (int n = 0; n < COUNT_OF(disguises); n++)
    while ((at = strstr(start, disguises[n]))) cut(at, at + strlen(disguises[n]));
  while ((at = strstr(start, "_kpl_dot_"))) cut((char *)memcpy(at, ".", 1) + 1, at + strlen("_kpl_dot_"));
  restore_letters(start);
  while ((at = strstr(start, "kpl_body(")) && after(at, ")::")) cut(at, after(at, ")::")); // around a local type
  while ((at = strstr(start, "kpl_type_"))) cut((char *)memcpy(at, "struct", 6) + 6, token_end(at)); // a reducer's
  if ((at = strstr(start, " [-W")) || (at = strstr(start, " [-fpermissive"))) *at = '\0';
  if ((at = strstr(start, "; did you mean")) && strstr(at, "kpl_")) *at = '\0';
  if ((at = strchr(start, '"')) && !at[1]) *at = '\0';
  return result;
}

static int read_number(const char **at) {
  int number = 0;
  for (; is_digit(**at); ++*at) number = (int)min64(number * INT64_C(10) + **at - '0', MAX_SOURCE_BYTES);
  return number;
}

// Reads "name:line:column: " or "name(line): ". Returns what follows, or NULL if there is no such thing at `at`.
static const char *read_spot(const provenance *provenance, const char *at, spot *spot) {
  const char *name = at;
  const size_t length = strcspn(at, ":( ");
  at += length;
  if (!length || *at == ' ' || !*at || !is_digit(*++at)) return NULL;
  *spot = spot_named(provenance, name, length, read_number(&at));
  if (*at == ':' && is_digit(at[1])) at++, spot->column = read_number(&at);
  return at + strspn(at, "):, ");
}

// The name of the function that a linker misses, without C++'s namespace, parameters or mangling; or NULL.
static const char *missing_function(const char *line, size_t *length) {
  static const char *const marks[] = {"undefined reference to `", "Unresolved extern function '", "undefined symbol: ",
                                      "undefined hidden symbol: ", "undefined protected symbol: "};
  const char *name = NULL;
  for (int n = 0; n < COUNT_OF(marks) && !name; n++) name = after(line, marks[n]);
  if (!name) return NULL;
  if (starts_with(name, "_Z")) {
    name += starts_with(name, "_ZN10kpl_device") ? strlen("_ZN10kpl_device") : strlen("_Z");
    const int count = read_number(&name);
    *length = strnlen(name, count);
  } else {
    if (starts_with(name, "kpl_device::")) name += strlen("kpl_device::");
    *length = token_end(name) - name;
  }
  return name;
}

// An error's own place may be inside our macros or templates. The lines around it then name the user's.
typedef struct log_reader {
  const provenance *provenance;
  text *message;
  bool open;    // there is an error whose notes are still being read
  phrase words; // of that error
  spot spot;    // of that error, once it is known
  spot context; // what gcc has said that it is instantiating or inlining
  spot shown[MAX_ERRORS];
  int count;
  phrase unplaced; // the first error that has no spot
} log_reader;

// Only the first error of a line is shown, since the rest mostly follow from it.
static void close_error(log_reader *reader) {
  if (!reader->open) return;
  reader->open = false;
  spot spot = reader->spot.piece ? reader->spot : reader->context;
  if (!spot.piece && !reader->count && starts_with(reader->words.text, "expected"))
    spot = find_loose_end(reader->provenance);
  if (!spot.piece && !reader->unplaced.text[0]) reader->unplaced = reader->words;
  if (!spot.piece || reader->count == MAX_ERRORS) return;
  line_of(&spot);
  for (int n = 0; n < reader->count; n++)
    if (reader->shown[n].piece == spot.piece && reader->shown[n].line == spot.line) return;
  if (reader->count) text_put(reader->message, "\n");
  reader->shown[reader->count++] = spot;
  // What follows a misuse is mostly about the insides of the macro.
  if (reader->provenance->hint && explain_misuse(reader->provenance, spot, reader->words.text, reader->message))
    reader->count = MAX_ERRORS;
  else
    explain(reader->provenance, spot, reader->words.text, reader->message);
}

static void open_error(log_reader *reader, spot spot, const char *words) {
  close_error(reader);
  reader->open = true;
  reader->spot = spot;
  reader->words = plain_words(words);
}

static void read_note(log_reader *reader, spot spot) {
  if (!reader->spot.piece) reader->spot = spot;
}

static void read_line(log_reader *reader, const char *line) {
  const provenance *provenance = reader->provenance;
  const char *rest;
  spot spot = {0};
  size_t length = 0;
  if ((rest = read_spot(provenance, line, &spot))) {
    if (starts_with(rest, "error") || starts_with(rest, "fatal error") || starts_with(rest, "catastrophic error"))
      return open_error(reader, spot, after(rest, ": ") ? after(rest, ": ") : rest);
    if (starts_with(rest, "note")) return read_note(reader, spot);
    if (starts_with(rest, "warning")) return close_error(reader);
    if (strstr(rest, "required ") && !reader->context.piece) reader->context = spot;
  }
  if ((rest = missing_function(line, &length))) {
    phrase words;
    snprintf(words.text, sizeof words.text, "undefined reference to '%.*s': no library in `use` defines it",
             (int)min64(length, 100), rest);
    open_error(reader, find_word(provenance, rest, length), words.text);
  } else if (starts_with(line, "In ") || strstr(line, ": In ") || strstr(line, ": At ")) {
    close_error(reader);
    reader->context = (struct spot){0};
  } else if (starts_with(line, "    inlined from ") && (rest = after(line, " at "))) {
    if (!reader->context.piece) read_spot(provenance, rest, &reader->context);
  } else if (line[0] == ' ' && (rest = after(line, " at line "))) { // NVRTC: "instantiation of ... at line 4 of name"
    const int number = read_number(&rest);
    if ((rest = after(rest, " of "))) read_note(reader, spot_named(provenance, rest, strcspn(rest, " "), number));
  }
}

// For a log with no error in any known form: the first of its lines that speaks of one, or else its first line.
static phrase last_resort(const char *log) {
  const char *line = log + strspn(log, " \n");
  for (const char *at = line; *at; at += strcspn(at, "\n"), at += *at == '\n') {
    const size_t length = strcspn(at, "\n");
    if (*at == ' ' || !(memmem(at, length, "error", 5) || memmem(at, length, "fatal", 5))) continue;
    line = at;
    break;
  }
  phrase words;
  snprintf(words.text, sizeof words.text, "%.*s", (int)min64(strcspn(line, "\n"), sizeof words.text - 1), line);
  return words;
}

void explain_log(const provenance *provenance, const char *log, text *message) {
  if (explain_imbalance(provenance, false, message)) return;
  log_reader reader = {.provenance = provenance, .message = message};
  text line = {0};
  for (const char *at = log; *at && reader.count < MAX_ERRORS; at += *at == '\n') {
    const size_t length = strcspn(at, "\n");
    text_truncate(&line, 0);
    text_append(&line, at, length);
    read_line(&reader, text_string(&line));
    at += length;
  }
  close_error(&reader);
  text_free(&line);
  if (reader.count || explain_imbalance(provenance, true, message)) return;
  put_place(provenance->launch, message);
  text_put(message, reader.unplaced.text[0] ? reader.unplaced.text : last_resort(log).text);
}
