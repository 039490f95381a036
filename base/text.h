// A growing buffer of bytes. Appending never reports failure: the writer checks `failed` once, at the end.
#ifndef KPL_BASE_TEXT_H
#define KPL_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Starts as all zeros. `data` ends with a NUL that `length` does not count.
typedef struct text {
  char *data;
  size_t length, capacity;
  bool failed;
} text;

// Adds `count` uninitialised bytes and returns them, or NULL.
char *text_extend(text *text, size_t count);
void text_append(text *text, const void *bytes, size_t count);
void text_put(text *text, const char *string);
void text_printf(text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_truncate(text *text, size_t length);
void text_free(text *text);

// Never NULL.
static inline const char *text_string(const text *text) { return text->data ? text->data : ""; }

// Short phrases for messages, returned by value so that they can be arguments of printf.
typedef struct phrase {
  char text[400];
} phrase;

phrase phrase_of_bytes(uint64_t bytes);                 // 1.5 GiB
phrase phrase_of_list(const int64_t *items, int count); // {2, 3}

#endif
