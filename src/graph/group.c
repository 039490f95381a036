#include "src/graph/group.h"
#include "base/tunables.h"

#include <stdarg.h>
#include <stdio.h>

group *group_of(planning *planning, joining joining, const member *const *members, int count) {
  group *made = NEW(planning->arena, group);
  made->joining = joining;
  for (int n = 0; n < count; n++) PUSH(planning->arena, &made->members, members[n]);
  return made;
}

composer *new_composer(const planning *planning) {
  composer *made = NEW(planning->arena, composer);
  made->arena = planning->arena;
  return made;
}

void note(const planning *planning, group *group, const char *format, ...) {
  phrase words;
  va_list values;
  va_start(values, format);
  vsnprintf(words.text, sizeof words.text, format, values);
  va_end(values);
  FOR_EACH (known, group->notes) {
    if (same_string(*known, words.text)) return;
  }
  PUSH(planning->arena, &group->notes, arena_printf(planning->arena, "%s", words.text));
}

box range_of(const member_list *members) {
  box hull = members->items[0]->range;
  FOR_EACH (member, *members) hull = box_hull(&hull, &(*member)->range);
  return hull;
}

member_list both_lists(arena *arena, const member_list *first, const member_list *second) {
  member_list both = {0};
  FOR_EACH (member, *first) PUSH(arena, &both, *member);
  FOR_EACH (member, *second) PUSH(arena, &both, *member);
  return both;
}

static bool is_given_before(const member_list *members, int position, const kpl_arg *given) {
  for (int n = 0; n < position && given->kind != KPL_ARG_POOL; n++) {
    const kpl_launch *launch = &members->items[n]->launch;
    for (int k = 0; k < launch->arg_count; k++)
      if (launch->args[k].value == given->value) return true;
  }
  return false;
}

int count_arguments(const member_list *members) {
  int count = 0;
  for (int n = 0; n < members->count; n++) {
    const kpl_launch *launch = &members->items[n]->launch;
    for (int k = 0; k < launch->arg_count; k++) count += !is_given_before(members, n, &launch->args[k]);
  }
  return count;
}

// A blocked pass may leave a view in its stand-in, so nothing moves past one.
static bool is_fixed(const group *group) { return group->joining >= IN_STRIPS; }

void gather(planning *planning, group_list *groups, joiner *join) {
  int count = 0;
  FOR_EACH (next, *groups) {
    bool is_joined = false;
    for (int n = count - 1; n >= 0 && n >= count - GRAPH_FURTHEST_MOVE && !is_joined && !is_fixed(*next); n--) {
      group *earlier = groups->items[n];
      if (is_fixed(earlier)) break;
      is_joined = join(planning, earlier, *next);
      if (!is_joined && members_conflict(&earlier->members, &(*next)->members)) break;
    }
    if (!is_joined) groups->items[count++] = *next;
  }
  groups->count = count;
}
