// gcc has a few optimisations that change a result though our options forbid that. Each can be stopped only by an
// option that would slow many innocent kernels. So a kernel is compiled at full strength, gcc's intermediate code is
// searched for the signs below, and the rare kernel that shows one is compiled again with the cure.
#include "backends/host/miscompiles.h"
#include "base/util.h"

#include <stdio.h>

// A vectorised complex product is fused, despite -ffp-contract=off.
static bool fuses_products(const char *code) {
  return strstr(code, ".VEC_FMADDSUB (") || strstr(code, ".VEC_FMSUBADD (") || strstr(code, ".COMPLEX_MUL") ||
         strstr(code, ".COMPLEX_FM");
}

// gcc 11 and 12 take a vector's length for its precision, and so drop the rounding from (double)(float)x.
// That needs casts to two floating-point types between vectors of one length, which only straight-line code gets: a
// loop's vectors all have one size in bytes.
static bool may_drop_rounding(const char *code) {
  static const char *const types[] = {"_Float16", "float", "double"};
  for (int length = 2; length <= 32; length *= 2) {
    int found = 0;
    for (int n = 0; n < COUNT_OF(types); n++) {
      char cast[48];
      snprintf(cast, sizeof cast, "= (vector(%d) %s) ", length, types[n]);
      found += strstr(code, cast) != NULL;
    }
    if (found > 1) return true;
  }
  return false;
}

// gcc 12 makes (double)(int)x a truncation, which turns -0.5 into -0 and not 0. A call of trunc is spelled otherwise.
static bool keeps_sign_of_zero(const char *code) { return strstr(code, ".TRUNC ("); }

bool add_cures(const char *scalar_code, const char *vector_code, math_mode math, text *options) {
  const struct {
    bool is_needed;
    const char *option;
  } cures[] = {
      {math == MATH_STRICT && fuses_products(vector_code), " -fno-tree-vectorize"},
      {may_drop_rounding(vector_code), " -fno-tree-slp-vectorize"},
      {keeps_sign_of_zero(scalar_code), " -ftrapping-math"},
  };
  const size_t before = options->length;
  for (int n = 0; n < COUNT_OF(cures); n++)
    if (cures[n].is_needed && !strstr(text_string(options), cures[n].option)) text_put(options, cures[n].option);
  return options->length > before;
}
