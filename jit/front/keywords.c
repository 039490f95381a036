// The words that C and C++ reserve.
#include "jit/front/keywords.h"

#include <string.h>

static const char c_keywords[] = "asm auto break case const continue default do else enum extern false for goto if "
                                 "inline register restrict return sizeof static struct switch true typedef typeof "
                                 "union void volatile while";

static const char cxx_keywords[] =
    "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield compl "
    "concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export friend mutable "
    "namespace new noexcept not not_eq nullptr operator or or_eq private protected public reinterpret_cast requires "
    "static_assert static_cast template this thread_local throw try typeid typename using virtual wchar_t xor xor_eq";

static const char specifier_keywords[] =
    "double int const float auto static unsigned long struct enum typedef void char short "
    "signed union volatile extern inline register _Alignas _Noreturn __attribute__ __inline__ KPL_INLINE KPL_COLD "
    "kpl_typeof KPL_TYPEOF typeof __typeof__";

bool is_among(const char *words, const char *name) {
  for (const char *at = words; *name && (at = strchr(at, *name)); at++) {
    if (at != words && at[-1] != ' ') continue;
    int length = 1;
    while (name[length] && name[length] == at[length]) length++;
    if (!name[length] && (at[length] == ' ' || !at[length])) return true;
  }
  return false;
}

bool is_cxx_keyword(const char *name) { return is_among(cxx_keywords, name); }

bool is_c_keyword(const char *name) { return is_among(c_keywords, name); }

bool is_specifier_keyword(const char *name) { return is_among(specifier_keywords, name); }
