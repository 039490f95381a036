// Finds embedded kernel files, and pastes each at most once.
#include "jit/files.h"
#include "jit/writer.h"

#include <assert.h>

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

static void paste_number(writer *writer, int n) {
  if (writer->pasted[n]) return;
  writer->pasted[n] = true;
  const char *word = kernel_files[n].text;
  for (size_t length = 0; next_listed("// needs: ", &word, &length);) paste_number(writer, file_number(word, length));
  text_put(writer->out, kernel_files[n].text);
}

void paste_file(writer *writer, const char *name) { paste_number(writer, file_number(name, strlen(name))); }

void paste_built_ins(writer *writer) {
  for (int n = 0; kernel_files[n].name; n++) {
    const char *word = kernel_files[n].text;
    for (size_t length = 0; next_listed("// provides: ", &word, &length);)
      if (reaches_word(writer->effects, word, length)) paste_number(writer, n);
  }
}
