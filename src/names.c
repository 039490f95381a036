// Which words may name something in a kernel, given that kernels are compiled both as C and as C++.
#include "src/names.h"
#include "src/data/type.h"
#include "src/engine.h"

static const char c_keywords[] = "asm auto break case const continue default do else enum extern false for goto if "
                                 "inline register restrict return sizeof static struct switch true typedef typeof "
                                 "union void volatile while";

static const char cxx_keywords[] =
    "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield compl "
    "concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export friend mutable "
    "namespace new noexcept not not_eq nullptr operator or or_eq private protected public reinterpret_cast requires "
    "static_assert static_cast template this thread_local throw try typeid typename using virtual wchar_t xor xor_eq";

static bool is_among(const char *words, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = words; length && (at = strstr(at, name)); at += length)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
  return false;
}

bool is_cxx_keyword(const char *name) { return is_among(cxx_keywords, name); }

static const char *objection_to(const char *name) {
  size_t length = 0;
  while (is_letter(name[length]) || (length && is_digit(name[length]))) length++;
  if (!length || name[length]) return "a name in C has only letters, digits and _, and does not start with a digit";
  if (type_named(name)) return "it is a type";
  if (is_among(c_keywords, name)) return "it is a keyword of C";
  if (starts_with(name, "kpl_") || starts_with(name, "KPL_")) return "names that start with kpl_ or KPL_ are reserved";
  if (name[0] == '_' && name[1] >= 'A' && name[1] <= '_')
    return "C reserves names that start with __, or _ and a capital";
  return NULL;
}

status check_name(kpl_engine *engine, const char *role, const char *name) {
  if (!name) return REFUSE(engine, "the %s has no name", role);
  if (strnlen(name, MAX_NAME_LENGTH + 1) > MAX_NAME_LENGTH)
    return REFUSE(engine, "the %s name '%.20s...' is over the limit of %d characters", role, name, MAX_NAME_LENGTH);
  const char *objection = objection_to(name);
  return objection ? REFUSE(engine, "'%s' is not a valid %s name: %s", name, role, objection) : OK;
}
