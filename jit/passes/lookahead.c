// A few threads can only keep memory busy if each has many loads in flight. Unrolling gives that, but a compiler will
// not move a load up past a division, nor past a store unless the load's view is only read. A prefetch changes no
// result, so this needs no proof, and it only asks for elements that the view has.
#include "jit/passes/lookahead.h"
#include "base/tunables.h"
#include "jit/edits.h"
#include "jit/parameters.h"
#include "jit/user_code.h"

static bool holds_back_loads(const node *statement, bool is_read_only) {
  WALK (at, statement) {
    if ((at->kind == NODE_ELEMENT && may_change(at->usage) && !is_read_only) || is_op(at, NODE_BINARY, "/"))
      return true;
  }
  return false;
}

// It may be worked out twice.
static bool is_plain(const node *index) {
  WALK (at, index) {
    if (at->kind != NODE_NAME && at->kind != NODE_LITERAL && at->kind != NODE_BINARY) return false;
  }
  return true;
}

static bool follows(const node *index, const symbol *counter) {
  if (index->kind == NODE_BINARY && strchr("+-", *index->op) && index->last_child->value.is_known) index = index->child;
  return index->kind == NODE_NAME && index->symbol == counter;
}

// The dimension along which the loop walks through the view, or -1.
static int walk_of(const element_access *access, const symbol *counter) {
  int along = -1, d = 0;
  EACH_CHILD (index, access->node) {
    if (!is_plain(index)) return -1;
    if (follows(index, counter)) along = d;
    d++;
  }
  return along;
}

static void look_ahead(writer *writer, const element_access *access, int along, int direction) {
  const parameter *view = access->view;
  const int size = (int)view->type->size;
  const bool is_in_row = along == view->traits.unit;
  const int ahead = direction * (is_in_row ? LOOKAHEAD_BYTES_IN_ROW / size : LOOKAHEAD_TURNS);
  const char *name = is_renamed(writer, view->name) ? disguise(&writer->arena, view->name) : view->name;
  const char *now = "", *later = "";
  for (int d = 0; d < view->traits.rank; d++) {
    now = arena_printf(&writer->arena, "%s%skpl_%d", now, d ? ", " : "", d);
    later = arena_printf(&writer->arena, "%s%s(int64_t)(kpl_%d) + %d", later, d ? ", " : "", d, d == along ? ahead : 0);
  }
  const node *element = access->node;
  // Along a row, once for each cache line is enough.
  const int every = is_in_row && 128 % size == 0 ? 128 / size : 1;
  WRITE(writer, "#define kpl_ahead%d(%s) (KPL_LOOK_AHEAD(kpl_view%d, %d, kpl_%d, %d, %d, &%s(%s)), %s(%s))\n",
        element->at, now, view->number, along, along, ahead, every, name, later, name, now);
  replace_tokens(writer, element->at, element->mark, arena_printf(&writer->arena, "kpl_ahead%d", element->at));
}

void edit_lookahead(writer *writer) {
  int count = 0;
  FOR_EACH (access, writer->effects->accesses) {
    const loop *loop = loop_around(access->node);
    if (!loop || loop->turns || loop->holds_loop || !is_op(loop->node, NODE_FOR, "for")) continue;
    if (!is_view(access->view) || access->node->usage != USED_AS_VALUE) continue;
    const node *step = nth_child(loop->node, 2);
    if (step->kind != NODE_STEP || step->child->kind != NODE_NAME) continue;
    if (!holds_back_loads(loop->node->last_child, is_only_read(writer, access->view))) continue;
    const int along = walk_of(access, step->child->symbol);
    if (along < 0) continue;
    if (count++ == MOST_LOOKAHEADS) return;
    look_ahead(writer, access, along, *step->op == '+' ? 1 : -1);
  }
}
