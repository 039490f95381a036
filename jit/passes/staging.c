// Finds a loop in which every item reads the same elements in the same order, as in an all-pairs sum. A GPU's block can
// then load each element once, into shared memory. That puts barriers in the loop, so the front end must prove that
// every item comes to it, counts through it alike, and stays to its end; and that nothing writes the staged views.
#include "jit/passes/staging.h"
#include "base/tunables.h"
#include "jit/edits.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"
#include "jit/passes/uniform.h"
#include "jit/user_code.h"

#include <inttypes.h>

enum { TILE = 256 }; // counts of the loop: one for each thread of a block

// ---- Finding ----

bool is_short_loop(const loop *loop) {
  int64_t first, last;
  return constant_range(loop, &first, &last) && last - first + 1 < TILE;
}

static bool is_run_alike(const effects *effects, const loop *loop) {
  if (!is_counted(loop) || loop->outer || loop->may_leave_early || !is_certain(effects, loop->node)) return false;
  return is_c_number(loop->bound->type) && is_uniform(effects, loop->start) && is_uniform(effects, loop->bound);
}

// The loop becomes a function, which a label or an enum could not follow.
static bool is_worth_staging(const effects *effects, const loop *loop) {
  if (is_short_loop(loop) || count_words(effects->syntax, loop->node->last_child) >= STAGED_LOOP_WORDS) return false;
  WALK (at, loop->node) {
    const bool is_named_label =
        at->kind == NODE_LABEL && !same_string(at->op, "case") && !same_string(at->op, "default");
    if (is_named_label || at->kind == NODE_ENUM || (at->kind == NODE_VARIABLE && at->is_static)) return false;
  }
  return true;
}

// One index must be the counter plus a constant, and the others within constant ranges.
static bool read_box(const element_access *access, const loop *loop, staged_view *box) {
  *box = (staged_view){.view = access->view, .along = -1};
  for (int d = 0; d < access->view->traits.rank; d++) {
    const affine *index = &access->indices[d];
    const int64_t scale = scale_of(index, loop, 0);
    if (!offset_range(index, loop, &box->least[d], &box->most[d]) || scale_of(index, NULL, 0)) return false;
    if (scale == 0) continue;
    if (scale != 1 || index->count != 1 || index->is_narrowed || box->along >= 0) return false;
    box->along = d;
  }
  return box->along >= 0;
}

// For each thread.
static int64_t bytes_of(const staged_view *box) {
  int64_t bytes = (int64_t)box->view->type->size;
  for (int d = 0; d < box->view->traits.rank && bytes <= STAGED_BYTES_EACH; d++)
    bytes *= box->most[d] - box->least[d] + 1;
  return bytes;
}

static bool enlarge(staged_view *box, const staged_view *other) {
  if (other->along != box->along || other->least[box->along] != box->least[box->along]) return false;
  for (int d = 0; d < box->view->traits.rank; d++) {
    box->least[d] = min64(box->least[d], other->least[d]);
    box->most[d] = max64(box->most[d], other->most[d]);
  }
  return true;
}

// False if it is of another kind than the view's earlier accesses, or if there is no more room.
static bool add_box(arena *arena, staging *staging, staged_view box) {
  staged_view *earlier = NULL;
  int64_t others = 0;
  FOR_EACH (known, staging->views) {
    if (known->view == box.view)
      earlier = known;
    else
      others += bytes_of(known);
  }
  if ((earlier && !enlarge(&box, earlier)) || others + bytes_of(&box) > STAGED_BYTES_EACH) return false;
  if (earlier)
    *earlier = box;
  else
    PUSH(arena, &staging->views, box);
  return true;
}

static staging choose_views(const effects *effects, const loop *loop, arena *arena) {
  const node *statement = loop->node->last_child;
  staging found = {.loop = loop};
  FOR_EACH (access, effects->accesses) {
    const bool is_inside = access->node->first >= statement->first && access->node->last <= statement->last;
    staged_view box;
    if (is_inside && is_read_only(effects, access->view) && read_box(access, loop, &box) && add_box(arena, &found, box))
      PUSH(arena, &found.accesses, access);
  }
  return found;
}

const staging *find_staging(const signature *signature, const effects *effects, arena *arena) {
  enum { MOST_TRIES = 16 }; // keeps the work linear
  const kernel_traits *traits = &signature->traits;
  if (traits->pattern != PATTERN_FOR || traits->rank != 1 || traits->checked) return NULL;
  int tries = 0;
  FOR_EACH (loop, effects->loops) {
    if (!is_run_alike(effects, *loop) || !is_worth_staging(effects, *loop) || ++tries > MOST_TRIES) continue;
    const staging found = choose_views(effects, *loop, arena);
    staging *kept = found.accesses.count ? NEW(arena, staging) : NULL;
    if (!kept) continue;
    *kept = found;
    return kept;
  }
  return NULL;
}

bool stages_all(const effects *effects, const staging *staging) {
  const node *loop = staging->loop->node;
  int moving = 0;
  FOR_EACH (access, effects->accesses) {
    if (access->node->first <= loop->mark || access->node->last > loop->last) continue;
    for (int d = 0; d < access->view->traits.rank; d++) moving += scale_of(&access->indices[d], staging->loop, 0) != 0;
  }
  return moving <= staging->accesses.count;
}

// ---- Writing ----

static int64_t side_of(const staged_view *box, int d) { return box->most[d] - box->least[d] + 1; }
static int64_t columns_of(const staged_view *box) { return bytes_of(box) / (int64_t)box->view->type->size; }

// X(view, column, index, index, ...) for each element of a box, in row-major order.
static void list_columns(writer *writer, const staged_view *box) {
  const int rank = box->view->traits.rank;
  for (int64_t column = 0; column < columns_of(box); column++) {
    WRITE(writer, " X(%d, %" PRId64, box->view->number, column);
    int64_t below = columns_of(box);
    for (int d = 0; d < rank; d++) {
      below /= side_of(box, d);
      WRITE(writer, ", %s%" PRId64, d == box->along ? "kpl_count + " : "",
            box->least[d] + column / below % side_of(box, d));
    }
    WRITE(writer, ")");
  }
}

void declare_staging(writer *writer) {
  const staging *staging = writer->schedule->staging;
  WRITE(writer, "#define KPL_STAGED_VIEWS(X)");
  FOR_EACH (box, staging->views)
    WRITE(writer, " X(%d, %s, %" PRId64 ")", box->view->number, box->view->type->c_name, columns_of(box));
  WRITE(writer, "\n#define KPL_STAGED_COLUMNS(X)");
  FOR_EACH (box, staging->views) list_columns(writer, box);
  // Exact quotients and roots take too much code to unroll.
  const bool unrolls = writer->schedule->math == MATH_FAST;
  WRITE(writer, "\n#define KPL_STAGED_UNROLL %s\n",
        unrolls ? arena_printf(&writer->arena, "_Pragma(\"unroll %d\")", STAGED_UNROLL) : "");
  WRITE(writer, "#define KPL_UNSTAGED_UNROLL %s\n",
        unrolls ? arena_printf(&writer->arena, "_Pragma(\"unroll %d\")", LONG_LOOP_UNROLL) : "");
}

// kpl_stagedN(i, j) is the staged copy while there is one, and otherwise the view's own element.
static void define_staged_accessor(writer *writer, const staged_view *box) {
  const parameter *view = box->view;
  const char *indices = "kpl_0";
  for (int d = 1; d < view->traits.rank; d++) indices = arena_printf(&writer->arena, "%s, kpl_%d", indices, d);
  WRITE(writer, "#define kpl_staged%d(%s) (kpl_slot >= 0 ? kpl_staged.kpl_items%d[0", view->number, indices,
        view->number);
  int64_t below = columns_of(box);
  for (int d = 0; d < view->traits.rank; d++) {
    below /= side_of(box, d);
    if (side_of(box, d) > 1) WRITE(writer, " + ((int)(kpl_%d) - (%" PRId64 ")) * %" PRId64, d, box->least[d], below);
  }
  const char *name = is_renamed(writer, view->name) ? disguise(&writer->arena, view->name) : view->name;
  WRITE(writer, "][kpl_slot] : %s(%s))\n", name, indices);
}

// `for (START; TEST; STEP) STATEMENT` becomes `{ START; KPL_STAGED_WHILE(j) TEST; KPL_STAGED_DO(j) STATEMENT
// KPL_STAGED_END }`.
void edit_staged_loop(writer *writer) {
  const staging *staging = writer->schedule->staging;
  const node *loop = staging->loop->node, *test = nth_child(loop, 1);
  const char *counter = staging->loop->counter->name->text;
  if (is_cxx_keyword(counter)) counter = disguise(&writer->arena, counter);
  for (const node *hint = loop->parent; hint->kind == NODE_HINT; hint = hint->parent)
    replace_token(writer, hint->at, "");
  replace_tokens(writer, loop->at, loop->at + 1, "{");
  insert_after(writer, loop->child->last, arena_printf(&writer->arena, " KPL_STAGED_WHILE(%s) ", counter));
  if (*test->op == '!') replace_token(writer, test->at, test->child == staging->loop->bound ? ">" : "<");
  replace_tokens(writer, test->next->first, loop->mark, arena_printf(&writer->arena, "KPL_STAGED_DO(%s)", counter));
  insert_after(writer, loop->last, " KPL_STAGED_END }");
  FOR_EACH (box, staging->views) define_staged_accessor(writer, box);
  FOR_EACH (access, staging->accesses) {
    const node *element = (*access)->node;
    replace_tokens(writer, element->at, element->mark,
                   arena_printf(&writer->arena, "kpl_staged%d", (*access)->view->number));
  }
}
