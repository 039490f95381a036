// A kernel records each value with its own type. So a conversion need not match, and %d prints an int64_t index.
#include "src/launch/abort_message.h"

#include <stdio.h>

static double real_of(kpl_told value) {
  if (value.kind == KPL_REAL_VALUE) return value.real;
  return value.kind == KPL_SIGNED_VALUE ? (double)value.whole : (double)(uint64_t)value.whole;
}

// The letter that fits the value, and is as near as can be to the one that was asked for.
static char letter_for(kpl_told value, char asked) {
  if (value.kind == KPL_TEXT_VALUE) return 's';
  if (strchr("aAeEfFgG", asked)) return asked;
  if (value.kind == KPL_REAL_VALUE) return 'g';
  if (strchr("xXoc", asked)) return asked;
  return value.kind == KPL_SIGNED_VALUE ? 'd' : 'u';
}

// `flags` are those of printf, with the width and the precision.
static void put_value(const kpl_fault *fault, kpl_told value, const char *flags, int length, char asked, text *words) {
  enum { MOST_FLAGS = 8 };
  const char letter = letter_for(value, asked);
  char format[MOST_FLAGS + 8], piece[sizeof fault->texts];
  snprintf(format, sizeof format, "%%%.*s%s%c", length > MOST_FLAGS ? 0 : length, flags,
           strchr("duxXo", letter) ? "ll" : "", letter);
  if (letter == 's')
    snprintf(piece, sizeof piece, format, value.whole < fault->text_bytes ? fault->texts + value.whole : "");
  else if (letter == 'c')
    snprintf(piece, sizeof piece, format, (int)value.whole);
  else if (strchr("duxXo", letter))
    snprintf(piece, sizeof piece, format, (long long)value.whole);
  else
    snprintf(piece, sizeof piece, format, real_of(value));
  text_put(words, piece);
}

// The length of the flags, the width and the precision.
static size_t flags_length(const char *flags) {
  const char *end = flags + strspn(flags, "-+ #0");
  end += strspn(end, "0123456789");
  if (*end == '.') end += 1 + strspn(end + 1, "0123456789");
  return end - flags;
}

// A conversion with no value stays as it is written.
void put_abort_message(const kpl_fault *fault, text *words) {
  int used = 0;
  for (const char *at = fault->texts; *at;) {
    const char *flags = at + 1, *size = flags + flags_length(flags), *letter = size + strspn(size, "hljztL");
    if (*at == '%' && *letter && strchr("diuxXocsaAeEfFgG", *letter) && used < fault->value_count) {
      put_value(fault, fault->values[used++], flags, (int)(size - flags), *letter, words);
      at = letter + 1;
      continue;
    }
    if (*at != '\n' || at[1]) text_append(words, at, 1);
    at += starts_with(at, "%%") ? 2 : 1;
  }
}
