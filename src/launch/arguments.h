// The table of argument kinds, and the steps of a launch that go through it.
#ifndef KPL_LAUNCH_ARGUMENTS_H
#define KPL_LAUNCH_ARGUMENTS_H

#include "src/launch/state.h"

// All that kpl knows about one kind of argument. Each kind has a file in arguments/, where what it packs stands beside
// the fields that it declares.
typedef struct argument_kind {
  parameter_kind in_kernel;
  bool needs_type;  // in its kpl_arg
  bool is_constant; // its value is part of the signature
  // The type of the value or its elements, for an argument that is not inspected. May be NULL.
  const kpl_type *(*type_of)(const kpl_arg *given);
  // What a launch still does to one that the body does not use. May be NULL.
  status (*skip)(launch_state *state, const kpl_arg *given);
  // Checks the value, and sets the argument's type, traits and words. It changes nothing outside the launch.
  status (*inspect)(launch_state *state, argument *argument);
  // Makes the choices that depend on the other arguments, once all have been inspected. May be NULL.
  status (*settle)(launch_state *state, argument *argument);
  // Fills the argument's words, and records its use by the launch. May be NULL.
  status (*pack)(launch_state *state, const argument *argument, int64_t *words);
  // Queues what must follow the kernel, even one that fails. May be NULL.
  status (*finish)(launch_state *state, const argument *argument);
  // Names it in the report of a bad index. May be NULL.
  void (*describe)(const argument *argument, char *words, size_t capacity);
} argument_kind;

extern const argument_kind view_kind, scalar_kind, constant_kind, pool_kind, scratch_kind, numbers_kind, view_list_kind,
    team_reducer_kind, scatter_kind, list_kind, map_kind;

status inspect_arguments(launch_state *state);
status pack_arguments(launch_state *state);
status finish_arguments(launch_state *state);
status skip_unused_arguments(launch_state *state);
// Whether any bound view, listed or not, overlaps this one.
bool arguments_overlap(const launch_state *state, const kpl_view *view);

// ---- For kinds ----

static inline const kpl_type *type_given(const kpl_arg *given) { return given->type; }
// For a kind that has `skip`.
bool is_unused(const launch_state *state, const kpl_arg *given);
// Whether a kernel of this launch can be given the view.
status check_view_argument(const launch_state *state, const kpl_view *view, const char *name);

// What a view's kind does, for the kinds that hold a view.
status inspect_view(launch_state *state, argument *argument, const kpl_view *view);
status pack_view(launch_state *state, const argument *argument, int64_t *words);

// Of a team's scratch, or of one member's.
int64_t scratch_view_bytes(const kpl_arg *given);
// On a GPU, scratch and reducers share a block's memory. The first gives what the reducers take in a team of this size.
// The second makes an automatic team small enough for both, and may be called again.
int64_t reducers_shared_bytes(const launch_state *state, int members);
void shrink_team(launch_state *state);
// A compiler lays out no more than the first, of which the second is kept for collectives.
enum { STATIC_SHARED_BYTES = 48 << 10, COLLECTIVES_BYTES = 1024 };

// What declare_shape() declares. NULL `strides` are those of C order, and NULL `begins` are zeros.
enum { WORDS_A_DIMENSION = 3 };
static inline void pack_shape(int64_t *words, int rank, const int64_t *strides, const int64_t *extents,
                              const int64_t *begins) {
  if (rank == 0) memcpy(words, (const int64_t[]){1, 1, 0}, WORDS_A_DIMENSION * sizeof *words);
  int64_t dense = 1;
  for (int d = rank - 1; d >= 0; d--) {
    int64_t *dimension = words + WORDS_A_DIMENSION * d;
    dimension[0] = strides ? strides[d] : dense;
    dimension[1] = extents[d];
    dimension[2] = begins ? begins[d] : 0;
    dense *= extents[d];
  }
}

#endif
