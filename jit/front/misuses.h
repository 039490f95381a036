// Uses of kpl's own constructs that a compiler might accept, or would refuse in words of no help.
#ifndef KPL_JIT_FRONT_MISUSES_H
#define KPL_JIT_FRONT_MISUSES_H

#include "jit/front/tree.h"

// Refuses the kernel if the node is one. Its flow has been traced.
void refuse_misuse(reader *reader, const syntax *syntax, const node *node);

#endif
