// A view as an argument: its shape among the packed arguments, and a pointer to where index 0 would be.
#include "jit/parameters.h"
#include "src/data/hazards.h"
#include "src/launch/arguments.h"
#include "src/launch/program.h"

#include <stdio.h>

enum { VECTOR_LOAD_BYTES = 16 };

status check_view_argument(const launch_state *state, const kpl_view *view, const char *name) {
  const kpl_view_facts *facts = &view->facts;
  if (view->object.engine != state->engine)
    return REFUSE(state->engine, "view '%s' belongs to another engine", facts->label);
  if (space_reaches(state->space, view->allocation)) return OK;
  return REFUSE(state->engine, "view '%s' (argument %s) is in %s memory, which the space %s cannot reach", facts->label,
                name, memory_name(facts->memory), state->space->name);
}

static const kpl_type *type_of_view(const kpl_arg *given) { return ((const kpl_view *)given->value)->facts.type; }

static bool has_aligned_rows(const kpl_view *view) {
  const kpl_view_facts *facts = &view->facts;
  uint64_t offsets = (uintptr_t)view->origin;
  for (int d = 0; d < facts->rank; d++)
    offsets |= d == view->unit ? 0 : (uint64_t)facts->strides[d] * facts->type->size;
  return view->unit >= 0 && facts->rank <= 2 && offsets % VECTOR_LOAD_BYTES == 0;
}

status inspect_view(launch_state *state, argument *argument, const kpl_view *view) {
  const kpl_view_facts *facts = &view->facts;
  TRY(check_view_argument(state, view, argument->given->name));
  argument_traits *traits = &argument->traits;
  traits->rank = (uint8_t)facts->rank;
  traits->unit = (int8_t)view->unit;
  traits->exclusive = true;
  argument->view = view;
  argument->is_read_only = facts->read_only;
  argument->type = facts->type;
  argument->words = WORDS_A_DIMENSION * kept_rank(traits);
  if (!on_gpu(state)) return OK;

  // With one dense dimension, 64-bit offsets cost nothing, and fold into the instructions.
  const bool is_dense_line = facts->rank == 1 && view->unit == 0;
  traits->narrow = view->narrow && facts->rank > 0 && !is_dense_line;
  // A body's own loop over an aligned view can load several elements at a time.
  const bool may_loop = state->program->body_has_loop && !state->traits.team_size;
  if (may_loop && has_aligned_rows(view))
    traits->aligned = VECTOR_LOAD_BYTES;
  else if (facts->type->kind == KPL_COMPLEX && (uintptr_t)view->origin % facts->type->size == 0)
    traits->aligned = (uint8_t)facts->type->size; // so that one load takes both parts
  return OK;
}

static status inspect(launch_state *state, argument *argument) {
  return inspect_view(state, argument, argument->given->value);
}

status pack_view(launch_state *state, const argument *argument, int64_t *words) {
  const kpl_view *view = argument->view;
  state->pointers[state->command.dispatch.pointer_count++] = view->origin;
  pack_shape(words, view->facts.rank, view->facts.strides, view->facts.extents, view->facts.begins);
  return allocation_use(view->allocation, state->space);
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "view '%.110s'", argument->view->facts.label);
}

// NVRTC forgets that a view is only read once it is told the alignment. Its loads then wait for every store before
// them: those of a long loop's earlier turns, or of a batch's earlier items.
static bool gains_from_alignment(const writer *writer, const parameter *view) {
  if (!is_only_read(writer, view) || view->type->kind == C_COMPLEX) return true;
  FOR_EACH (access, writer->effects->accesses) {
    const loop *loop = loop_around(access->node);
    if (may_change(access->node->usage) && loop && !loop->turns) return false;
  }
  return writer->effects->body_has_loop || view->traits.rank > 1;
}

static void declare_local(writer *writer, const parameter *view) {
  if (view->traits.aligned && gains_from_alignment(writer, view))
    WRITE(writer, "kpl_p%d = (%s *)__builtin_assume_aligned(kpl_p%d, %d);\n", view->number,
          spell_type(writer, view->type), view->number, view->traits.aligned);
  declare_indexed(writer, view);
}

const argument_kind view_kind = {
    .in_kernel = {.is_indexed = true,
                  .has_pointer = true,
                  .declare_fields = declare_shape,
                  .declare_local = declare_local},
    .type_of = type_of_view,
    .inspect = inspect,
    .pack = pack_view,
    .describe = describe,
};
