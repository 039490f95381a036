// Writes one launch that does the work of several. It is an ordinary launch, with a body in the kernel language, so it
// gets every optimisation that a user's would. The names that it adds start with `joined_`.
#ifndef KPL_SRC_GRAPH_COMPOSER_H
#define KPL_SRC_GRAPH_COMPOSER_H

#include "src/graph/task.h"

typedef ARRAY(const char *) pieces;

// A view that holds another's elements for now.
typedef struct stand_in {
  const kpl_view *view, *other;
} stand_in;

typedef ARRAY(stand_in) stand_ins;

// Starts with only its arena, which must have `on_failure`.
typedef struct composer {
  arena *arena;
  pieces library, body;
  ARRAY(kpl_arg) args;
  ARRAY(pool_words) pool_words; // by argument
  task_list libraries;          // a task for each list of libraries that has been written
  stand_ins stand_ins;
  int names; // that have been made up

  pattern pattern;
  kpl_policy policy;
  kpl_launch launch; // all but the body, the libraries, the arguments and the policy
} composer;

#define PUT(composer, ...) PUSH((composer)->arena, &(composer)->body, arena_printf((composer)->arena, __VA_ARGS__))

const char *new_name(composer *composer);
// Whether one argument of a joined launch can serve for both.
bool same_argument(const kpl_arg *a, const kpl_arg *b);
// The argument's name in the body. Those that are the same get only one.
const char *name_argument(composer *composer, kpl_arg given);
// Where the view's elements are when the launch starts.
const kpl_view *present_place(const composer *composer, const kpl_view *view);
const char *name_view(composer *composer, const kpl_view *view);
// Such as "joined_003(a, b)".
const char *spell_element(composer *composer, const kpl_view *view, const char *const *indices);
const char *type_in(const kpl_view *view);
// Whether a local variable can stand for an element.
bool has_plain_elements(const kpl_view *view);
// A condition that holds if the indices lie in `inner`, given that they lie in `outer`; or NULL if they always do.
const char *spell_test(composer *composer, const char *const *indices, const box *inner, const box *outer);

// What is to stand for an access whose indices are spelled so; or NULL, for the element itself.
typedef const char *redirect(void *context, const touch *touch, const char *const *indices);
// Writes the task's body as a block, for the item with those indices.
void put_task(composer *composer, const task *task, const char *const *indices, redirect *redirect, void *context);

// Makes the policy an mdrange, and returns the names of its indices.
const char *const *compose_over(composer *composer, const box *range);
// Completes `composer->launch`.
status compose(composer *composer, kpl_engine *engine, kpl_space *space);

#endif
