// Reads PTX, since neither a cubin nor the driver says whether a kernel recurses.
//
// A cycle of calls must hold a call to a function whose body has not ended yet: the caller itself, or one further down.
// A call through a pointer could be such a call too. The compiler inlines nearly everything else, and keeps the rest in
// the sequence of the source, so few kernels have such a call and no cycle.
#include "backends/cuda/ptx.h"
#include "base/util.h"

#include <stdlib.h>

static size_t name_length(const char *at) { return strcspn(at, " \t\n,;()"); }

// What follows a call's opcode, or `.func`, is an optional result in parentheses and then the function.
static const char *skip_to_name(const char *at) {
  at += strcspn(at, " \t\n(");
  at += strspn(at, " \t\n");
  if (*at == '(') at += strcspn(at, ")");
  return at + strspn(at, " \t\n,)");
}

// The brace that opens the body of the function declared here; or NULL, for a prototype.
static const char *body_of(const char *declaration) {
  const char *mark = strpbrk(declaration, ";{");
  return mark && *mark == '{' ? mark : NULL;
}

static bool is_defined_before(const char *ptx, const char *caller, const char *callee) {
  const size_t length = name_length(callee);
  for (const char *at = strstr(ptx, ".func"); at && at < caller; at = strstr(at + 1, ".func")) {
    const char *name = skip_to_name(at);
    if (name_length(name) == length && memcmp(name, callee, length) == 0 && body_of(at)) return true;
  }
  return false;
}

static bool calls_ahead(const char *ptx, const char *function) {
  const char *body = body_of(function), *end = body ? strstr(body, "\n}") : NULL;
  if (!end) return false;
  for (const char *call = strstr(body, "\tcall"); call && call < end; call = strstr(call + 1, "\tcall")) {
    const char *callee = skip_to_name(call + 1);
    // A name that C++ has not mangled is NVIDIA's, and calls nothing of ours.
    if (*callee == '%' || (starts_with(callee, "_Z") && !is_defined_before(ptx, function, callee))) return true;
  }
  return false;
}

bool ptx_may_recurse(const char *ptx) {
  for (const char *function = strstr(ptx, ".func"); function; function = strstr(function + 1, ".func"))
    if (calls_ahead(ptx, function)) return true;
  return false;
}

// A frame is declared as `.local .align 8 .b8 __local_depot0[64];`.
int64_t ptx_largest_frame(const char *ptx) {
  int64_t largest = 0;
  for (const char *at = strstr(ptx, "__local_depot"); at; at = strstr(at + 1, "__local_depot")) {
    const char *mark = at + strcspn(at, "[;");
    if (*mark == '[') largest = max64(largest, strtoll(mark + 1, NULL, 10));
  }
  return largest;
}
