// Decodes UTF-8 by hand, since the C library would follow the locale.
#include "base/unicode.h"
#include "base/util.h"

enum { REPLACEMENT = 0xfffd };

uint32_t decode_utf8(const char *at, int *length) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char first = *at;
  *length = 1;
  if (first < 0x80) return first;
  if (first < 0xc0 || first > 0xf4) return REPLACEMENT;
  const int bytes = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  uint32_t point = first & (0x7f >> bytes);
  for (int n = 1; n < bytes; n++) {
    if ((at[n] & 0xc0) != 0x80) return REPLACEMENT;
    point = point << 6 | (at[n] & 0x3f);
  }
  if (point < least[bytes]) return REPLACEMENT;
  *length = bytes;
  return point;
}

// Blocks of signs, spaces and invisible marks. They leave out the micro sign, primes, and sub- and superscripts.
static bool is_sign(uint32_t point) {
  static const uint32_t blocks[][2] = {
      {0x80, 0xa9},     {0xab, 0xb1},     {0xb4, 0xb4},     {0xb6, 0xb8},     {0xbb, 0xbf},     {0xd7, 0xd7},
      {0xf7, 0xf7},     {0x37e, 0x37e},   {0x1680, 0x1680}, {0x2000, 0x2031}, {0x2035, 0x206f}, {0x2190, 0x2201},
      {0x2203, 0x2205}, {0x2208, 0x2bff}, {0x2e00, 0x2e7f}, {0x3000, 0x3020}, {0xd800, 0xf8ff}, {0xfe10, 0xfe1f},
      {0xfe30, 0xfe6f}, {0xfeff, 0xff65}, {0xfff0, 0xffff},
  };
  for (int n = 0; n < COUNT_OF(blocks); n++)
    if (point >= blocks[n][0] && point <= blocks[n][1]) return true;
  return false;
}

int name_character(const char *at) {
  if (!(*at & 0x80)) return is_letter(*at) || is_digit(*at);
  int length;
  return is_sign(decode_utf8(at, &length)) ? 0 : length;
}

size_t name_length(const char *at) {
  if (is_digit(*at)) return 0;
  size_t length = 0;
  for (int more; (more = name_character(at + length));) length += more;
  return length;
}

int encode_utf8(uint32_t point, char *at) {
  const int length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  for (int n = length - 1; n > 0; n--, point >>= 6) at[n] = (char)(0x80 | (point & 0x3f));
  at[0] = (char)(length == 1 ? point : (0xf00 >> length) | point);
  return length;
}
