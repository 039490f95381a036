// UTF-8, and which characters may be part of a name.
#ifndef KPL_BASE_UNICODE_H
#define KPL_BASE_UNICODE_H

#include <stddef.h>
#include <stdint.h>

// The code point at `at`, whose bytes go in `*length`. A byte that starts no valid character is U+FFFD.
uint32_t decode_utf8(const char *at, int *length);
// Returns how many bytes it wrote.
int encode_utf8(uint32_t point, char *at);
// The bytes of the letter, digit or _ at `at`; or 0. Letters may be of any script, and signs and spaces are not
// letters.
int name_character(const char *at);
// The bytes of the name that starts at `at`; or 0.
size_t name_length(const char *at);

#endif
