// What a graph's commands came from: a copy of each launch that was recorded, which the optimiser can read and
// relaunch.
#ifndef KPL_SRC_GRAPH_JOURNAL_H
#define KPL_SRC_GRAPH_JOURNAL_H

#include "src/launch/state.h"

// A launch, a copy or a fill.
typedef struct action {
  int first_step, past_step; // the commands that it came to
  const char *label;
  const char *obstacle; // why nothing more is known of it; or NULL, and then the rest is set
  double bytes;         // a guess of what it moves

  pattern pattern;
  kpl_launch launch; // with only the arguments that it uses
  kpl_policy policy;
  const char *transfer;   // the body of a launch that does the same as a copy or a fill. `launch` then has none
  pool_words *pool_words; // by argument
} action;

// Starts as all zeros. Running out of memory sets the arena's `failed`.
typedef struct journal {
  arena arena;
  ARRAY(action *) actions;
  ARRAY(kpl_view *) views; // that it holds
} journal;

// These note work that came to the steps from `first` up to `past`, in place of any that was noted as a part of it.
void journal_launch(journal *journal, launch_state *state, int first, int past);
// `from` is NULL for a fill.
void journal_transfer(journal *journal, kpl_space *space, kpl_view *to, kpl_view *from, const void *value, int first,
                      int past);
// Accounts for any steps since the last action.
void journal_close(journal *journal, int step_count);

kpl_view *journal_hold(journal *journal, const kpl_view *view);
void journal_free(journal *journal);

#endif
