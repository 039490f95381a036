// Arithmetic and string tests that every layer needs.
#ifndef KPL_BASE_UTIL_H
#define KPL_BASE_UTIL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { MAX_RANK = 8 };

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t abs64(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t clamp64(int64_t x, int64_t lo, int64_t hi) { return min64(max64(x, lo), hi); }

// For n >= 0 and d > 0.
static inline int64_t divide_up(int64_t n, int64_t d) { return n / d + (n % d != 0); }
static inline int64_t round_up(int64_t n, int64_t d) { return divide_up(n, d) * d; }

// Both give 1 for n <= 1.
static inline int64_t power_of_two_below(int64_t n) { return n <= 1 ? 1 : INT64_C(1) << (63 - __builtin_clzll(n)); }
static inline int64_t power_of_two_above(int64_t n) { return n <= 1 ? 1 : 2 * power_of_two_below(n - 1); }

// For a struct on the path of every launch. Told the size, gcc uses `rep stos`, which takes longer to start than the C
// library takes to finish.
static inline void clear(void *object, size_t size) {
  __asm__("" : "+r"(size));
  memset(object, 0, size);
}

static inline bool same_string(const char *a, const char *b) { return strcmp(a, b) == 0; }
static inline bool starts_with(const char *s, const char *prefix) { return strncmp(s, prefix, strlen(prefix)) == 0; }

// FNV-1a, which is quick for short names.
static inline uint32_t hash_name(const char *name, size_t length) {
  uint32_t hash = 2166136261u;
  for (size_t n = 0; n < length; n++) hash = (hash ^ (unsigned char)name[n]) * 16777619u;
  return hash;
}

// Adds a word to a hash, of which the highest bits are the best.
static inline uint64_t mix_hash(uint64_t hash, uint64_t word) {
  return ((hash << 23 | hash >> 41) + word) * UINT64_C(0x9e3779b97f4a7c15);
}

// Unlike <ctype.h>, these ignore the locale.
static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static inline int64_t monotonic_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#endif
