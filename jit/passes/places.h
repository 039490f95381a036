// Finds where the user's C touches memory that items may share, and which arguments it may write.
#ifndef KPL_JIT_PASSES_PLACES_H
#define KPL_JIT_PASSES_PLACES_H

#include "jit/front/effects.h"

static inline bool runs(const node *node) { return !node->is_unevaluated && !node->must_be_constant; }

// x(i), f[k](i) or kpl_at(span, j).
bool is_element(const node *node);
// *p, p[k] or p->field.
bool is_pointed_to(const node *node);
// One of those, with the fields and subscripts that narrow it: all of x(i).velocity[2].
const node *place_from(const node *root);

// The first node that gives away an element's address, other than to an atomic; or NULL.
const node *find_escape(const effects *effects);
// Whether elements may be touched other than as places: by memcpy, say, or in code that was not parsed.
bool has_unseen_accesses(const effects *effects);
// Sets, for each parameter, whether the kernel may write its elements.
void find_writes(const signature *signature, const effects *effects, bool *may_write);

#endif
