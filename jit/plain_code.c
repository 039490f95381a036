// With no tree, arguments are known by their spelling alone. So a local cannot hide a record or a list here, and a
// library's macro cannot name one.
#include "jit/plain_code.h"
#include "base/unicode.h"
#include "jit/edits.h"
#include "jit/user_code.h"

static bool ends_in_member_mark(const char *start, const char *at) {
  return *at == '.' || (*at == '>' && at > start && at[-1] == '-');
}

static bool has_member(const snippet *snippet, const char *name) {
  const char *code = text_string(&snippet->code);
  for (const char *at = code; *at; at = token_end(at)) {
    const char *next = ends_in_member_mark(code, at) ? skip_blanks(at + 1) : NULL;
    if (next && is_word(next, token_end(next), name)) return true;
  }
  return false;
}

bool names_member(const signature *signature, const char *name) {
  FOR_EACH (piece, signature->pieces) {
    if (has_member(*piece, name)) return true;
  }
  return has_member(signature->body, name);
}

bool library_mentions(const signature *signature, const char *name) {
  FOR_EACH (library, signature->libraries) {
    for (const char *at = text_string(&(*library)->code); *at; at = token_end(at))
      if (is_word(at, token_end(at), name)) return true;
  }
  return false;
}

// Writes the token at `at`, or its alias if it is a standard name that has one.
static void paste_token(writer *writer, const char *at, const char *end) {
  FOR_EACH (name, writer->effects->unparsed_standard_names) {
    if (is_word(at, end, *name)) WRITE(writer, "kpl_std_");
  }
  text_append(writer->out, at, end - at);
}

// ---- Statements ----

// The end of "gas . gamma" at `at`, if that spells `path`; or NULL.
static const char *end_of_path(const char *at, const char *path) {
  for (;;) {
    const size_t length = strcspn(path, ".");
    if (name_length(at) != length || memcmp(at, path, length) != 0) return NULL;
    if (!path[length]) return at + length;
    at = skip_blanks(at + length);
    if (*at != '.') return NULL;
    at = skip_blanks(at + 1);
    path += length + 1;
  }
}

static const char *closing_bracket(const char *open) {
  int depth = 0;
  for (; *open; open = token_end(open)) {
    depth += (*open == '[') - (*open == ']');
    if (depth == 0) return open;
  }
  return NULL;
}

// What to write for the bracket at `at`.
typedef struct pending_edit {
  const char *at, *instead;
} pending_edit;

typedef struct paster {
  writer *writer;
  ARRAY(pending_edit) pending; // the nearest is last
  bool asks_length;            // the last two tokens were kpl_len or its kin, and (
} paster;

// Writes the start of f[k] or f[k](i), and returns what follows the [; or NULL if it is neither.
static const char *paste_listed(paster *paster, const parameter *list, const char *after_name) {
  writer *writer = paster->writer;
  const char *open = skip_blanks(after_name), *close = *open == '[' ? closing_bracket(open) : NULL;
  if (!close) return NULL;
  const char *next = skip_blanks(close + 1);
  if (*next == '(') PUSH(&writer->arena, &paster->pending, (pending_edit){next, list->traits.rank ? ", " : ", 0"});
  PUSH(&writer->arena, &paster->pending, (pending_edit){close, ")"});
  WRITE(writer, "%skpl_listed%d(", *next == '(' ? "kpl_at(" : "", list->number);
  return open + 1;
}

// Writes what stands for the name or the path at `at`, and returns its end; or NULL if it needs no change.
static const char *paste_name(paster *paster, const char *at) {
  writer *writer = paster->writer;
  FOR_EACH (parameter, writer->signature->parameters) {
    const char *end = writer->statements == writer->signature->body ? end_of_path(at, parameter->name) : NULL;
    const char *inside = end && parameter->kind->is_list ? paste_listed(paster, parameter, end) : NULL;
    if (inside) return inside;
    if (!end || !parameter->kind->is_array || !paster->asks_length || *skip_blanks(end) == '[') continue;
    WRITE(writer, "kpl_length%d", parameter->number);
    return end;
  }
  FOR_EACH (name, writer->renamed) {
    const char *end = end_of_path(at, *name);
    if (!end) continue;
    text_put(writer->out, disguise(&writer->arena, *name));
    return end;
  }
  return NULL;
}

void paste_plain_statements(writer *writer) {
  const char *code = text_string(&writer->statements->code), *previous = "";
  paster paster = {.writer = writer};
  bool is_plain = true; // not a member's name, or a directive's
  for (const char *at = code, *end; *at; at = end) {
    end = is_plain && name_length(at) ? paste_name(&paster, at) : NULL;
    if (end) {
      for (int line = line_at(at, end); line > 1; line--) WRITE(writer, "\n");
    } else if (paster.pending.count && paster.pending.items[paster.pending.count - 1].at == at) {
      text_put(writer->out, paster.pending.items[--paster.pending.count].instead);
      end = at + 1;
    } else {
      end = token_end(at);
      paste_token(writer, at, end);
    }
    if (is_blank(*at)) continue;
    // The dot of a number that ends a directive is no member's.
    const bool ends_number = *at == '.' && is_digit(*previous);
    is_plain = *at != '#' && (ends_number || !ends_in_member_mark(code, at));
    paster.asks_length = *at == '(' && (starts_with(previous, "kpl_len") || starts_with(previous, "kpl_size"));
    previous = at;
  }
}

// ---- Libraries ----

// What a GPU's compiler needs before the declaration at `at`, if that gives a variable its first value.
static const char *storage_for(const char *at) {
  bool is_constant = false;
  for (; *at && !strchr("=;({#", *at); at = token_end(at))
    is_constant = is_word(at, token_end(at), "const") || (is_constant && *at != '*');
  return *at != '=' ? "" : is_constant ? "constexpr " : "__device__ ";
}

// GPUs take a library's functions as they are, but not its tables.
static void paste_library(writer *writer, const char *code) {
  bool between = true, in_function = false; // the first: between declarations
  char last = 0;
  int depth = 0;
  for (const char *at = code, *end; *at; at = end) {
    if (writer->schedule->is_gpu && between && is_letter(*at)) text_put(writer->out, storage_for(at));
    end = at;
    do {
      const char *token = end;
      paste_token(writer, token, end = token_end(token));
    } while (*at == '#' && *end && (*end != '\n' || end[-1] == '\\'));
    if (*at == '{' && depth == 0) in_function = last == ')';
    depth += (*at == '{') - (*at == '}');
    if (is_blank(*at) || *at == '#' || *at == '/') continue;
    last = *at;
    between = depth == 0 && (*at == ';' || (*at == '}' && in_function));
  }
}

void paste_plain_libraries(writer *writer) {
  FOR_EACH (name, writer->effects->unparsed_pointers) {
    if (!writer->schedule->is_gpu) WRITE(writer, "__typeof__(kpl_function_of(%s)) %s;\n", *name, *name);
  }
  FOR_EACH (library, writer->signature->libraries) paste_library(writer, text_string(&(*library)->code));
}
