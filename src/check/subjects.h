// Subjects: the memory that a launch's kernel is given, in a form that a command can keep.
#ifndef KPL_SRC_CHECK_SUBJECTS_H
#define KPL_SRC_CHECK_SUBJECTS_H

#include "src/launch/state.h"

// A view, a container's storage, or scratch. It holds no reference: a launch or a graph keeps the allocation.
typedef struct subject {
  kpl_view_facts facts;   // whose label must not be used
  allocation *allocation; // NULL for scratch
  uintptr_t low, high;
  int64_t spacing; // the bytes from one member's scratch to the next one's; or 0
  parameter_role role;
  bool may_write;
  bool is_result; // of a reduction or a scan, which the body does not see
  char label[126];
} subject;

void append_subject(text *subjects, const kpl_view *view, parameter_role role, bool may_write);
// Appends the views of `into`.
void append_results(const kpl_launch *launch, text *subjects);
// Appends all of a launch's. Scratch is among them once the plan has a place for it on a CPU.
void gather_subjects(const launch_state *state, text *subjects);

static inline int64_t count_subjects(const text *subjects) { return (int64_t)(subjects->length / sizeof(subject)); }
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here
#define EACH_SUBJECT(name, subjects)                                \
  for (const struct subject *name = (const void *)(subjects)->data; \
       name && name < (const struct subject *)(subjects)->data + count_subjects(subjects); name++)
// NOLINTEND(bugprone-macro-parentheses)

// Submits a call whose parameters are `head` and then the subjects, which it frees.
status submit_with_subjects(kpl_space *space, engine_call *call, const void *head, size_t bytes, text *subjects);

// Appends words such as "view 'x' at (2, 3).mass", if the subject has an element with those bytes.
bool name_element(const subject *subject, uintptr_t address, size_t bytes, text *words);

#endif
