// The first half of a launch, which changes nothing.
#ifndef KPL_CALL_H
#define KPL_CALL_H

#include "src/launch/kernel.h"

// `launch` and `policy` are of this release's size, and outlive the call.
status call_prepare(call *call, kpl_engine *engine, pattern pattern, const kpl_launch *launch,
                    const kpl_policy *policy);
status call_kernel(call *call, kernel **kernel);

#endif
