// The profile's table.
#ifndef KPL_SRC_TOOLS_REPORT_H
#define KPL_SRC_TOOLS_REPORT_H

#include "src/tools/profile.h"

void summary_write(const summary *summary, text *report);
// Appends a label as one line of valid UTF-8, with escapes for what is not; and, for JSON, ready to stand in quotes.
void label_write(text *out, const char *label, bool for_json);

#endif
