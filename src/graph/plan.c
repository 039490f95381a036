// The passes run in this order: blocking, on the members as they were recorded; then fusion, which may move a member up
// past others; then launches side by side; and last, when the order is final, the dropping of stores.
#include "src/graph/plan.h"
#include "src/graph/blocking.h"
#include "src/graph/fusion.h"
#include "src/graph/side_by_side.h"

static group_list each_alone(planning *planning) {
  group_list groups = {0};
  FOR_EACH (member, planning->course.members) PUSH(planning->arena, &groups, group_of(planning, ALONE, member, 1));
  return groups;
}

static void follow_groups(planning *planning, const group_list *groups) {
  planning->course.members = (member_list){0};
  FOR_EACH (group, *groups) {
    FOR_EACH (member, (*group)->members) PUSH(planning->arena, &planning->course.members, *member);
    (*group)->past = planning->course.members.count;
  }
}

static bool is_unneeded(const planning *planning, const group *group) {
  const member *member = group->members.items[0];
  FOR_EACH (touch, member->touches) {
    if (touch->writes && is_live(&planning->course, group->past, touch->view, &touch->box, planning->arena))
      return false;
  }
  return !member->is_barrier;
}

static status finish_group(planning *planning, group *group) {
  if (group->joining == ALONE && is_unneeded(planning, group)) group->joining = UNNEEDED;
  if (group->joining == ALONE && group->members.items[0]->is_separate)
    note(planning, group, "runs by itself: %s", group->members.items[0]->is_separate);
  if (group->joining == FUSED) compose_fused(planning, group);
  if (group->joining == SIDE_BY_SIDE) compose_side_by_side(planning, group);
  if (!group->kernel) return OK;
  group->kernel->launch.label =
      arena_printf(planning->arena, "%s and %d more", group->members.items[0]->action->label, group->members.count - 1);
  return compose(group->kernel, planning->engine, planning->space);
}

static status run_passes(planning *planning, plan *plan) {
  const member_list replay = planning->course.members;
  planning->course.members = (member_list){0};
  for (int n = 0; n < plan->replays; n++) {
    FOR_EACH (member, replay) PUSH(planning->arena, &planning->course.members, *member);
  }
  plan->groups = plan->is_blocked ? block_course(planning) : each_alone(planning);
  if (plan->is_blocked && !plan_is_new(plan)) return OK;
  gather(planning, &plan->groups, fuse);
  gather(planning, &plan->groups, put_side_by_side);
  follow_groups(planning, &plan->groups);
  FOR_EACH (group, plan->groups) TRY(finish_group(planning, *group));
  return OK;
}

status make_plan(const planning *shared, int replays, bool is_blocked, plan *plan) {
  *plan = (struct plan){.replays = replays, .is_blocked = is_blocked, .price = -1};
  jmp_buf escape;
  if (setjmp(escape)) return NO_MEMORY_IN(shared->engine);
  planning planning = *shared;
  planning.arena = &plan->arena;
  plan->arena.on_failure = &escape;
  const status result = run_passes(&planning, plan);
  plan->arena.on_failure = NULL;
  return result;
}

bool plan_is_new(const plan *plan) {
  FOR_EACH (group, plan->groups) {
    if ((*group)->joining >= (plan->is_blocked ? IN_STRIPS : UNNEEDED)) return true;
  }
  return false;
}

void plan_free(plan *plan) {
  kpl_release(plan->commands);
  plan->commands = NULL;
  plan->groups = (group_list){0};
  arena_free(&plan->arena);
}

// ---- In words ----

// A long list shows each label once.
static void list_members(const member_list *members, text *out) {
  for (int n = 0; n < members->count; n++) {
    bool is_new = true;
    for (int k = 0; k < n; k++)
      is_new &= !same_string(members->items[k]->action->label, members->items[n]->action->label);
    if (is_new) text_printf(out, "%s'%s'", n ? ", " : "", members->items[n]->action->label);
  }
}

static void describe_group(const group *group, int indent, text *out) {
  const int count = group->members.count;
  text_printf(out, "%*s", indent, "");
  if (group->joining == COPY_BACK)
    return text_printf(out, "view '%s' is copied back from its spare\n", group->copy.view->facts.label);
  if (group->joining == FUSED) text_printf(out, "%d launches fused: ", count);
  if (group->joining == SIDE_BY_SIDE) text_printf(out, "%d launches side by side:", count);
  if (group->joining >= IN_STRIPS) text_printf(out, "%d launches blocked, in one pass over memory: ", count);
  if (group->joining != SIDE_BY_SIDE) list_members(&group->members, out);
  text_put(out, group->joining == UNNEEDED ? " is left out, and what it writes is not stored\n" : "\n");
  FOR_EACH (part, group->parts) describe_group(*part, indent + 2, out);
  FOR_EACH (note, group->notes) text_printf(out, "%*s- %s\n", indent + 2, "", *note);
}

// Across replays the same groups come round again, so each is given once, with its count.
void describe_plan(const plan *plan, text *out) {
  arena arena = {0};
  ARRAY(struct {
    const char *words;
    int count;
  })
  entries = {0};
  text words = {0};
  FOR_EACH (group, plan->groups) {
    text_truncate(&words, 0);
    describe_group(*group, 2, &words);
    int at = plan->replays > 1 ? 0 : entries.count;
    while (at < entries.count && !same_string(entries.items[at].words, text_string(&words))) at++;
    if (at == entries.count)
      PUSH(&arena, &entries, (__typeof__(*entries.items)){arena_copy(&arena, text_string(&words), words.length), 0});
    if (at < entries.count) entries.items[at].count++;
  }
  FOR_EACH (entry, entries) {
    if (entry->count > 1)
      text_printf(out, "  %d times: %s", entry->count, entry->words + 2);
    else
      text_put(out, entry->words);
  }
  out->failed |= arena.failed || words.failed;
  text_free(&words);
  arena_free(&arena);
}
