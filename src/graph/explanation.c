#include "src/graph/explanation.h"

// A long list shows each label once.
static void list_tasks(const task_list *tasks, text *out) {
  for (int n = 0; n < tasks->count; n++) {
    bool is_new = true;
    for (int k = 0; k < n; k++) is_new &= !same_string(tasks->items[k]->action->label, tasks->items[n]->action->label);
    if (is_new) text_printf(out, "%s'%s'", n ? ", " : "", tasks->items[n]->action->label);
  }
}

static void describe_group(const group *group, int indent, text *out) {
  const int count = group->tasks.count;
  text_printf(out, "%*s", indent, "");
  if (group->joining == COPY_BACK)
    return text_printf(out, "view '%s' is copied back from its spare\n", group->copy.view->facts.label);
  if (group->joining == FUSED) text_printf(out, "%d launches fused: ", count);
  if (group->joining == SIDE_BY_SIDE) text_printf(out, "%d launches side by side:", count);
  if (group->joining == IN_BANDS) text_printf(out, "%d launches in bands, one for each thread: ", count);
  if (group->joining >= IN_STRIPS) text_printf(out, "%d launches blocked, in one pass over memory: ", count);
  if (group->joining != SIDE_BY_SIDE) list_tasks(&group->tasks, out);
  text_put(out, group->joining == UNNEEDED ? " is left out, and what it writes is not stored\n" : "\n");
  FOR_EACH (part, group->parts) describe_group(*part, indent + 2, out);
  FOR_EACH (note, group->notes) text_printf(out, "%*s- %s\n", indent + 2, "", *note);
}

// Across replays the same groups come round again, so each is given once, with its count.
typedef struct entry {
  const char *words;
  int count;
} entry;

static void describe_groups(const route *route, arena *arena, text *out) {
  ARRAY(entry) entries = {0};
  text words = {0};
  FOR_EACH (group, route->groups) {
    text_truncate(&words, 0);
    describe_group(*group, 2, &words);
    int at = route->replays > 1 ? 0 : entries.count;
    while (at < entries.count && !same_string(entries.items[at].words, text_string(&words))) at++;
    if (at == entries.count) PUSH(arena, &entries, (entry){arena_copy(arena, text_string(&words), words.length), 0});
    if (at < entries.count) entries.items[at].count++;
  }
  for (int n = 0; n < entries.count && !arena->failed; n++) {
    if (entries.items[n].count > 1)
      text_printf(out, "  %d times: %s", entries.items[n].count, entries.items[n].words + 2);
    else
      text_put(out, entries.items[n].words);
  }
  out->failed |= words.failed;
  text_free(&words);
}

static void describe_verdict(const route *route, const timing *recorded, text *out) {
  const double seconds = route->timing.least_seconds;
  if (route->is_dropped && *route->is_dropped)
    text_printf(out, "  This is not used: %s\n", route->is_dropped);
  else if (seconds && recorded->least_seconds)
    text_printf(out, "  In a trial this ran at %.2f times the speed of the launches as recorded%s\n",
                recorded->least_seconds / seconds, has_won(&route->timing, recorded) ? "." : ", so it is not used.");
  else if (!route->is_dropped && !route->commands)
    text_put(out, "  This will be used once the replays have run long enough to repay its making.\n");
}

void explain_route(const route *route, const timing *recorded, text *out) {
  if (route->replays > 1)
    text_printf(out, "%d replays together:\n", route->replays);
  else
    text_put(out, route->is_blocked ? "A replay in passes over its grid:\n" : "A replay by itself:\n");
  arena arena = {0};
  if (!route->is_blocked || has_group(route, IN_BANDS)) describe_groups(route, &arena, out);
  FOR_EACH (objection, route->objections) text_printf(out, "  A limit on blocking: %s\n", *objection);
  describe_verdict(route, recorded, out);
  out->failed |= arena.failed;
  arena_free(&arena);
}
