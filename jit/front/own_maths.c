// The engine compiles the kernels' own source, so that a call that the front end works out has the bits of one that
// runs.
#include "jit/front/own_maths.h"
#include "base/util.h"
#include "jit/front/own_maths_source.h"

typedef struct own_function {
  const char *name, *provided;
  double (*of_double)(double), (*of_doubles)(double, double);
  float (*of_float)(float), (*of_floats)(float, float);
} own_function;

// clang-format off
#define OF_ONE(f) {#f, "kpl_own_" #f, .of_double = kpl_own_##f##_double, .of_float = kpl_own_##f##_float},
#define OF_TWO(f) {#f, "kpl_own_" #f, .of_doubles = kpl_own_##f##_double, .of_floats = kpl_own_##f##_float},
static const own_function functions[] = {
    OWN_FUNCTIONS(OF_ONE, OF_TWO) {.name = "sincos", .provided = "kpl_own_sincos"},
};
// clang-format on

static const own_function *function_for(const char *word) {
  if (starts_with(word, "__builtin_")) word += strlen("__builtin_");
  for (const own_function *function = functions; function < functions + COUNT_OF(functions); function++) {
    const char *suffix = starts_with(word, function->name) ? word + strlen(function->name) : NULL;
    if (suffix && (!*suffix || same_string(suffix, "f"))) return function;
  }
  return NULL;
}

const char *own_maths_for(const char *word) {
  const own_function *function = function_for(word);
  return function ? function->provided : NULL;
}

bool work_out_own_maths(const char *word, bool is_float, int count, const double x[2], double *result) {
  const own_function *function = function_for(word);
  if (function && count == 1 && function->of_double)
    *result = is_float ? function->of_float((float)x[0]) : function->of_double(x[0]);
  else if (function && count == 2 && function->of_doubles)
    *result = is_float ? function->of_floats((float)x[0], (float)x[1]) : function->of_doubles(x[0], x[1]);
  else
    return false;
  return true;
}
