#include "src/graph/dependence.h"

enum { FURTHEST_SEARCH = 256 }; // tasks

bool same_view(const kpl_view *a, const kpl_view *b) {
  const kpl_view_facts *x = &a->facts, *y = &b->facts;
  const size_t bytes = x->rank * sizeof(int64_t);
  if (x->data != y->data || x->type != y->type || x->rank != y->rank) return false;
  return memcmp(x->extents, y->extents, bytes) == 0 && memcmp(x->strides, y->strides, bytes) == 0 &&
         memcmp(x->begins, y->begins, bytes) == 0;
}

bool touches_conflict(const touch *a, const touch *b) {
  if (!(a->writes || b->writes) || !views_overlap(a->view, b->view)) return false;
  return !same_view(a->view, b->view) || boxes_meet(&a->box, &b->box);
}

bool meet_in_one_item(const task *first, const touch *a, const task *second, const touch *b) {
  if (!same_view(a->view, b->view)) return false;
  const box both = box_hull(&first->range, &second->range);
  for (int index = 0; index < both.rank; index++) {
    bool is_pinned = both.hi[index] - both.lo[index] == 1;
    for (int d = 0; d < a->box.rank; d++) is_pinned |= a->at[d].index == index && same_location(a->at[d], b->at[d]);
    if (!is_pinned) return false;
  }
  return true;
}

static bool pair_conflicts(const task *first, const task *second) {
  FOR_EACH (a, first->touches) {
    FOR_EACH (b, second->touches) {
      if (touches_conflict(a, b)) return true;
    }
  }
  return first->is_barrier || second->is_barrier;
}

bool tasks_conflict(const task_list *first, const task_list *second) {
  FOR_EACH (a, *first) {
    FOR_EACH (b, *second) {
      if (pair_conflicts(*a, *b)) return true;
    }
  }
  return false;
}

// ---- Stores ----

static bool is_part_of(const kpl_view *part, const kpl_view *whole) {
  const bool is_dense = whole->high - whole->low == whole->facts.size * (int64_t)whole->facts.type->size;
  return same_view(part, whole) ||
         (is_dense && has_distinct_elements(&whole->facts) && whole->low <= part->low && part->high <= whole->high);
}

static bool is_discarded(const course *course, const kpl_view *view) {
  for (int n = 0; n < course->discard_count; n++)
    if (is_part_of(view, course->discards[n])) return true;
  return false;
}

static bool may_read(const task *task, const kpl_view *view, const region *elements) {
  FOR_EACH (touch, task->touches) {
    if (!touch->sees_earlier || !views_overlap(touch->view, view)) continue;
    if (!same_view(touch->view, view) || region_meets(elements, &touch->box)) return true;
  }
  return task->is_barrier;
}

// What is discarded may still be read by the next replay, so the search goes round.
bool is_live(const course *course, int position, const kpl_view *view, const box *elements, arena *arena) {
  const int count = course->tasks.count, end = is_discarded(course, view) ? position + count : count;
  region left = {0};
  region_add(arena, &left, elements);
  for (int n = position; n < end && left.count; n++) {
    const task *task = course->tasks.items[n % count];
    if (n - position == FURTHEST_SEARCH || may_read(task, view, &left)) return true;
    FOR_EACH (touch, task->touches) {
      if (touch->covers && same_view(touch->view, view)) left = region_without(arena, &left, &touch->box);
    }
  }
  return left.count && !is_discarded(course, view);
}

// Whether the read, which the task at `position` makes, finds elements that nothing can have written.
static bool reads_old_values(const course *course, int position, const touch *read, arena *arena) {
  region left = {0};
  region_add(arena, &left, &read->box);
  for (int n = 0; n <= position; n++) {
    const task *task = course->tasks.items[n];
    FOR_EACH (write, task->touches) {
      const bool is_later =
          n == position && write->node && !loop_around(write->node) && write->node->parent->last >= read->node->first;
      if (!write->writes || is_later || !views_overlap(write->view, read->view)) continue;
      if (!read->fills_box || !same_view(write->view, read->view) || left.count > FURTHEST_SEARCH / 16) return false;
      left = region_without(arena, &left, &write->box);
    }
  }
  return read->is_certain && left.count;
}

const task *reader_of_old_values(const course *course, const kpl_view *view, arena *arena) {
  for (int n = 0; n < course->tasks.count && !course->tasks.items[n]->is_barrier; n++) {
    FOR_EACH (touch, course->tasks.items[n]->touches) {
      if (!touch->sees_earlier || !touch->node || touch->node->is_dead || touch->node->usage == ADDRESS_TAKEN) continue;
      const bool keeps_fields = touch->node->usage == WRITTEN;
      if (!keeps_fields && is_part_of(touch->view, view) && reads_old_values(course, n, touch, arena))
        return course->tasks.items[n];
    }
  }
  return NULL;
}
