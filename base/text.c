// Growing buffers, and the phrases that messages share.
#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_extend(text *text, size_t count) {
  if (count > SIZE_MAX / 4) text->failed = true;
  if (text->failed) return NULL;
  const size_t length = text->length + count;
  if (length >= text->capacity) {
    const size_t capacity = length + length / 2 + 64;
    char *data = realloc(text->data, capacity);
    if (!data) {
      text->failed = true;
      return NULL;
    }
    text->data = data;
    text->capacity = capacity;
  }
  text->length = length;
  text->data[length] = '\0';
  return text->data + length - count;
}

void text_append(text *text, const void *bytes, size_t count) {
  char *room = text_extend(text, count);
  if (room && count) memcpy(room, bytes, count);
}

void text_put(text *text, const char *string) { text_append(text, string, strlen(string)); }

void text_printf(text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t count = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *room = text_extend(text, count);
  if (!room) return;
  va_start(arguments, format);
  vsnprintf(room, count + 1, format, arguments);
  va_end(arguments);
}

void text_truncate(text *text, size_t length) {
  if (length >= text->length) return;
  text->length = length;
  text->data[length] = '\0';
}

void text_free(text *text) {
  free(text->data);
  memset(text, 0, sizeof *text);
}

phrase phrase_of_bytes(uint64_t bytes) {
  phrase result;
  int unit = 0;
  while (unit < 6 && bytes >> (10 * unit + 10)) unit++;
  if (unit == 0) {
    snprintf(result.text, sizeof result.text, "%" PRIu64 " bytes", bytes);
  } else { // in whole numbers, since %f follows the locale
    const int tenths = (int)((bytes >> (10 * unit - 10)) * 10 + 512) / 1024;
    snprintf(result.text, sizeof result.text, "%d.%d %ciB", tenths / 10, tenths % 10, " KMGTPE"[unit]);
  }
  return result;
}

phrase phrase_of_list(const int64_t *items, int count) {
  phrase result = {"{"};
  int length = 1;
  for (int n = 0; n < count && n < 16; n++)
    length += snprintf(result.text + length, sizeof result.text - length, "%s%" PRId64, n ? ", " : "", items[n]);
  memcpy(result.text + length, "}", 2);
  return result;
}
