// Finds embedded kernel files, and pastes each at most once.
#include "jit/files.h"
#include "base/unicode.h"
#include "jit/writer.h"

#include <assert.h>
#include <stdio.h>

extern const struct { const char *name, *text; } kernel_files[];

static int file_number(const char *name, size_t length) {
  for (int n = 0;; n++) {
    assert(n < MAX_KERNEL_FILES && kernel_files[n].name);
    if (strlen(kernel_files[n].name) == length && memcmp(kernel_files[n].name, name, length) == 0) return n;
  }
}

const char *kernel_file(const char *name) { return kernel_files[file_number(name, strlen(name))].text; }

// Steps through the words of the lines "// KEY: word word" in a file's opening comment. Start with a length of 0.
static bool next_listed(const char *key, const char **word, size_t *length) {
  const char *at = *word + *length;
  if (*at == ' ') {
    at++;
  } else {
    if (*at == '\n') at++;
    for (; !starts_with(at, key); at = strchr(at, '\n') + 1)
      if (!starts_with(at, "//")) return false;
    at += strlen(key);
  }
  *word = at;
  *length = strcspn(at, " \n");
  return true;
}

// The first place where `name` stands as a whole word, or NULL.
static const char *find_word(const char *text, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = text; (at = strstr(at, name)); at += length)
    if ((at == text || !name_character(at - 1)) && !name_character(at + length)) return at;
  return NULL;
}

const char *macro_in_file(const char *file, const char *name) {
  static const char directive[] = "\n#define ";
  char wanted[96];
  const size_t length = snprintf(wanted, sizeof wanted, "%s%s", directive, name);
  for (const char *at = kernel_file(file); length < sizeof wanted && (at = strstr(at, wanted)); at += length)
    if (!name_character(at + length)) return at + length;
  return NULL;
}

bool any_file_mentions(const char *name) {
  for (int n = 0; kernel_files[n].name; n++)
    if (!starts_with(kernel_files[n].name, "bodies/") && find_word(kernel_files[n].text, name)) return true;
  return false;
}

const char *file_that_provides(const char *name) {
  const size_t wanted = strlen(name);
  for (int n = 0; kernel_files[n].name; n++) {
    const char *word = kernel_files[n].text;
    for (size_t length = 0; next_listed("// provides: ", &word, &length);)
      if (length == wanted && memcmp(word, name, length) == 0) return kernel_files[n].name;
  }
  return NULL;
}

void offer_built_ins(spelling *spelling, arena *arena) {
  for (int n = 0; kernel_files[n].name; n++) {
    if (!starts_with(kernel_files[n].name, "builtins/")) continue;
    for (const char *at = kernel_files[n].text; *at; at = token_end(at))
      if (starts_with(at, "kpl_") || starts_with(at, "KPL_"))
        spelling_offer(spelling, arena_copy(arena, at, name_length(at)));
  }
}

static void paste_number(writer *writer, int n) {
  if (writer->pasted[n]) return;
  writer->pasted[n] = true;
  const char *word = kernel_files[n].text;
  for (size_t length = 0; next_listed("// needs: ", &word, &length);) paste_number(writer, file_number(word, length));
  word = kernel_files[n].text;
  size_t length = 0;
  while (next_listed("// types: ", &word, &length))
    WRITE(writer, "#define KPL_T %.*s\n%s#undef KPL_T\n", (int)length, word, kernel_files[n].text);
  if (!length) text_put(writer->out, kernel_files[n].text);
}

void paste_file(writer *writer, const char *name) { paste_number(writer, file_number(name, strlen(name))); }

void paste_built_ins(writer *writer) {
  for (int n = 0; kernel_files[n].name; n++) {
    const char *word = kernel_files[n].text;
    for (size_t length = 0; next_listed("// provides: ", &word, &length);)
      if (reaches_word(writer->effects, word, length)) paste_number(writer, n);
  }
}
