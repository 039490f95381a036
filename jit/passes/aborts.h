// How each kpl_abort ends its item.
#ifndef KPL_JIT_PASSES_ABORTS_H
#define KPL_JIT_PASSES_ABORTS_H

#include "jit/writer.h"

// Whether some kpl_abort must end its thread, because returning would not end the item, or would strand a team.
bool must_leave(const signature *signature, const effects *effects);
// Whether code outside the body may ask which item is running.
bool needs_current_item(const effects *effects);
// Makes the body's aborts return, where they can.
void edit_aborts(writer *writer);

#endif
