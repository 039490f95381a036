// The compiler turns `c ? x(i) : y(i)` into one load, through a pointer that it chooses. If x is `restrict` and is
// never written, it marks that load as read-only (ld.global.nc), even where the kernel writes y. The load may then move
// above the store, and give the old value.
//
// So this follows each of an entry point's pointers through the 64-bit registers, in no particular order, and asks
// where the address of each such load may have come from.
#include "backends/cuda/stale_loads.h"
#include "base/util.h"

#include <stdlib.h>

// A bit for each parameter that a value may have come from; and one for a pointer that came from elsewhere.
typedef uint64_t origins;
static const origins elsewhere = 1;

typedef struct tracer {
  origins *registers;
  long count;
  origins written, read_only;
  bool knows_pointers; // so that a register with no origin is known to hold none of the parameters
  bool has_changed;
} tracer;

// The next 64-bit register on the line, or NULL.
static origins *next_register(const tracer *tracer, const char **at) {
  for (; **at && **at != '\n'; ++*at) {
    if (!starts_with(*at, "%rd")) continue;
    const long number = strtol(*at + strlen("%rd"), (char **)at, 10);
    if (number >= 0 && number < tracer->count) return &tracer->registers[number];
    --*at;
  }
  return NULL;
}

// Parameter 0 is the struct of all that is not a pointer. Only that one is read through a register.
static origins origin_of_parameter(const char *address) {
  const char *end = address + strcspn(address, "+]\n");
  while (is_digit(end[-1])) end--;
  const long number = strtol(end, NULL, 10);
  return number && address[1] != '%' ? (origins)2 << (number % 63) : 0;
}

static origins note_access(tracer *tracer, const char *opcode, const char *address) {
  if (starts_with(opcode, "ld.param")) return origin_of_parameter(address);
  const origins *base = next_register(tracer, &address);
  if (base && starts_with(opcode, "ld.global.nc")) tracer->read_only |= *base;
  if (base && !starts_with(opcode, "ld") && !starts_with(opcode, "prefetch")) tracer->written |= *base;
  return 0;
}

static void trace_line(tracer *tracer, const char *line) {
  const char *opcode = line + strspn(line, " \t{");
  if (*opcode == '@') opcode += strcspn(opcode, " \t\n"), opcode += strspn(opcode, " \t");
  const char *at = opcode + strcspn(opcode, " \t\n"), *address = at + strcspn(at, "[\n");
  at += strspn(at, " \t");
  origins *const result = starts_with(at, "%rd") ? next_register(tracer, &at) : NULL;
  origins found = 0;
  bool has_other = false;
  if (*address == '[') {
    found = note_access(tracer, opcode, address);
    has_other = !found;
  } else {
    for (const origins *operand; (operand = next_register(tracer, &at));) found |= *operand, has_other |= !*operand;
    has_other &= !found || starts_with(opcode, "selp"); // in other instructions it is an offset
  }
  if (!result) return;
  if (tracer->knows_pointers && has_other && *result) found |= elsewhere;
  tracer->has_changed |= (found & ~*result) != 0;
  *result |= found;
}

static void trace(tracer *tracer, const char *body, const char *end) {
  do {
    tracer->has_changed = false;
    for (const char *line = strchr(body, '\n'); line && line < end; line = strchr(line + 1, '\n'))
      trace_line(tracer, line + 1);
  } while (tracer->has_changed);
}

bool ptx_may_load_stale(const char *ptx) {
  if (!strstr(ptx, "ld.global.nc")) return false;
  for (const char *entry = strstr(ptx, ".entry"); entry; entry = strstr(entry + 1, ".entry")) {
    const char *declared = strstr(entry, "%rd<"), *end = strstr(entry, "\n}");
    if (!declared || !end || declared > end) continue;
    tracer tracer = {.count = strtol(declared + strlen("%rd<"), NULL, 10)};
    tracer.registers = calloc(tracer.count + 1, sizeof(origins));
    if (!tracer.registers) return true;
    trace(&tracer, declared, end);
    tracer.knows_pointers = true;
    trace(&tracer, declared, end);
    free(tracer.registers);
    if (tracer.read_only & (tracer.written | elsewhere)) return true;
  }
  return false;
}
