// A store that goes past the caches is held back until a whole line is ready, so the item must not be able to read it.
// The front end must prove that the body does nothing with the view but assign to the item's own element.
#include "jit/passes/streaming.h"
#include "base/tunables.h"

#include <inttypes.h>

static bool lies_along_rows(const signature *signature, const parameter *view, loop_order order) {
  return is_view(view) && view->traits.rank == signature->traits.rank &&
         view->traits.unit == nth_fastest_dimension(order, 0);
}

// Whether each index is the policy's own, moved by a constant. `ahead` gets the furthest of those.
static bool is_near(const element_access *access, bool *is_own, int64_t ahead[MAX_RANK]) {
  *is_own = true;
  for (int d = 0; d < access->view->traits.rank; d++) {
    const affine *index = &access->indices[d];
    int64_t behind;
    if (!offset_range(index, NULL, &behind, &ahead[d]) || scale_of(index, NULL, d) != 1) return false;
    for (int other = 0; other < access->view->traits.rank; other++)
      if (other != d && scale_of(index, NULL, other)) return false;
    *is_own &= behind == 0 && ahead[d] == 0;
  }
  return true;
}

static bool may_stream(const parameter *view, const argument_effect *effect) {
  const bool is_word_sized = is_c_number(view->type) && (view->type->size == 4 || view->type->size == 8);
  return is_word_sized && view->traits.exclusive && !effect->is_read && !effect->escapes;
}

const streaming *find_streaming(const signature *signature, const effects *effects, loop_order order, arena *arena) {
  streaming *found = arena_allocate(arena, sizeof *found + signature->parameters.count * sizeof *found->views);
  if (!found) return NULL;
  found->dimension = nth_fastest_dimension(order, (int)min64(signature->traits.rank - 1, 2));
  FOR_EACH (view, signature->parameters) {
    if (lies_along_rows(signature, view, order))
      found->views[view->number].is_streamed =
          signature->traits.pattern != PATTERN_REDUCE && may_stream(view, &effects->arguments[view->number]);
  }
  FOR_EACH (access, effects->accesses) {
    if (!lies_along_rows(signature, access->view, order)) continue;
    traffic *traffic = &found->views[access->view->number];
    int64_t ahead[MAX_RANK] = {0};
    bool is_own;
    const bool near = is_near(access, &is_own, ahead);
    traffic->is_streamed &= near && is_own;
    // Prefetch only the accesses that every item makes. A scan's stores are most likely among those.
    if (!near || (!access->is_certain && signature->traits.pattern != PATTERN_SCAN)) continue;
    traffic->is_near = true;
    traffic->lead = clamp64(ahead[found->dimension], traffic->lead, PREFETCH_FURTHEST_PLANE);
  }
  for (traffic *traffic = found->views; traffic < found->views + signature->parameters.count; traffic++) {
    traffic->is_streamed &= traffic->is_near;
    found->streams |= traffic->is_streamed;
  }
  return found;
}

// A scan of any size fetches all its dense views that it does not stream.
void declare_streaming(writer *writer) {
  const signature *signature = writer->signature;
  const streaming *streaming = writer->schedule->streaming;
  WRITE(writer, "#define KPL_STREAMED(X)");
  FOR_EACH (view, signature->parameters) {
    if (is_streamed(writer->schedule, view)) WRITE(writer, " X(%d, %s)", view->number, view->type->c_name);
  }
  WRITE(writer, "\n#define KPL_FETCHED(X)");
  FOR_EACH (view, signature->parameters) {
    const traffic traffic = streaming ? streaming->views[view->number] : (struct traffic){0};
    const bool is_dense = is_view(view) && view->traits.rank == 1 && view->traits.unit == 0;
    if (!traffic.is_streamed && (traffic.is_near || (is_dense && signature->traits.pattern == PATTERN_SCAN)))
      WRITE(writer, " X(%d, %" PRId64 " * kpl_p->kpl_arg%d[%d][0])", view->number, traffic.lead, view->number,
            streaming ? streaming->dimension : 0);
  }
  WRITE(writer, "\n");
}
