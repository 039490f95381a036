// Whether every item of a launch gets the same value from an expression, whenever it asks.
#ifndef KPL_JIT_PASSES_UNIFORM_H
#define KPL_JIT_PASSES_UNIFORM_H

#include "jit/front/effects.h"

// Such an expression has no effect either, so it may be worked out more often or less.
bool is_uniform(const effects *effects, const node *expression);
// Whether a node other than a name is uniform, given that its children are.
bool is_uniform_operation(const effects *effects, const node *node);
// Whether nothing in the launch can change the view's elements.
bool is_read_only(const effects *effects, const parameter *view);

#endif
