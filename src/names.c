// Which words may name something in a kernel, given that kernels are compiled both as C and as C++.
#include "src/names.h"
#include "base/unicode.h"
#include "src/data/type.h"
#include "src/engine.h"

// Programs older than these types may use their names for something else, and a kernel spells the types differently.
static bool is_taken_by_type(const char *name) {
  return type_named(name) && !is_among("half complex64 complex128", name);
}

static const char *objection_to(const char *name) {
  const size_t length = name_length(name);
  if (!length || name[length]) return "a name in C has only letters, digits and _, and does not start with a digit";
  if (is_taken_by_type(name)) return "it is a type";
  if (is_c_keyword(name)) return "it is a keyword of C";
  if (starts_with(name, "kpl_") || starts_with(name, "KPL_")) return "names that start with kpl_ or KPL_ are reserved";
  if (name[0] == '_' && name[1] >= 'A' && name[1] <= '_')
    return "C reserves names that start with __, or _ and a capital";
  return NULL;
}

bool is_valid_name(const char *name) { return strlen(name) <= MAX_NAME_LENGTH && !objection_to(name); }

status check_name(kpl_engine *engine, const char *role, const char *name) {
  if (!name) return REFUSE(engine, "the %s has no name", role);
  if (strnlen(name, MAX_NAME_LENGTH + 1) > MAX_NAME_LENGTH)
    return REFUSE(engine, "the %s name '%.20s...' is over the limit of %d characters", role, name, MAX_NAME_LENGTH);
  const char *objection = objection_to(name);
  return objection ? REFUSE(engine, "'%s' is not a valid %s name: %s", name, role, objection) : OK;
}

status check_path(kpl_engine *engine, const char *path) {
  char name[MAX_NAME_LENGTH + 2];
  for (const char *at = path;; at++) {
    const size_t length = strcspn(at, ".");
    *stpncpy(name, at, min64(length, sizeof name - 1)) = '\0';
    TRY(check_name(engine, "argument", name));
    at += length;
    if (!*at) return OK;
  }
}
