// Puts a route into words, for the user.
#ifndef KPL_SRC_GRAPH_EXPLANATION_H
#define KPL_SRC_GRAPH_EXPLANATION_H

#include "src/graph/route.h"

// Appends a heading, a line for each group, and how it fared against the launches as recorded.
void explain_route(const route *route, const timing *recorded, text *out);

#endif
