// What the algorithms inside a kernel take.
#ifndef KPL_JIT_FRONT_ALGORITHMS_H
#define KPL_JIT_FRONT_ALGORITHMS_H

#include <stdbool.h>

typedef struct algorithm_form {
  const char *name;
  const char *operands; // the letters of kpl_algorithm_facts; NULL if kernels do not have the algorithm
} algorithm_form;

// Ends with a NULL name. Forms of one name are neighbours.
extern const algorithm_form algorithm_forms[];

// What follows kpl_ or kpl_team_ in `word`, or NULL.
const char *algorithm_name(const char *word);
// The arguments that an operand takes. An expression follows the names that it is over, as in `x, y, x < y`.
int operand_width(const algorithm_form *form, char letter);
bool form_takes(const algorithm_form *form, int argument_count);

#endif
