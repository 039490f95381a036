// Finds the name that a mistyped one was most likely meant to be.
#ifndef KPL_BASE_SPELLING_H
#define KPL_BASE_SPELLING_H

// Starts with only `typed` set. `best` stays NULL until a name is offered that is close enough to suggest.
typedef struct spelling {
  const char *typed, *best;
  int distance;
} spelling;

void spelling_offer(spelling *spelling, const char *name);

#endif
