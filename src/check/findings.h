// The words for a race, an unwritten read or a new NaN.
#ifndef KPL_SRC_CHECK_FINDINGS_H
#define KPL_SRC_CHECK_FINDINGS_H

#include "jit/diagnose.h"
#include "src/launch/command.h"

// For a fault of the kind KPL_BAD_ACCESS or KPL_BAD_VALUE. Returns whether the words say which item it was.
bool describe_finding(const kpl_engine *engine, const kpl_fault *fault, text *words);
// Follows the report of a bad access with the usual cure; and first, for a race, with the other access's line.
void describe_cure(const kpl_engine *engine, const provenance *provenance, text *message);

#endif
