// A launch is refused on the word of these, so each must be exact: no corner is listed that some item does not touch.
#include "jit/passes/bounds.h"

#include <stdio.h>

// In a(d, 2 - d), the least of one index does not come with the least of the other.
static bool shares_counter(const element_access *access) {
  for (int d = 1; d < access->view->traits.rank; d++)
    for (const term *term = access->indices[d].terms; term < access->indices[d].terms + access->indices[d].count;
         term++)
      for (int other = 0; term->loop && other < d; other++)
        if (scale_of(&access->indices[other], term->loop, 0)) return true;
  return false;
}

static bool read_access(const signature *signature, const element_access *access, sure_access *sure) {
  if (!access->is_certain || !is_view(access->view) || access->node->usage == ADDRESS_TAKEN || shares_counter(access))
    return false;
  for (int d = 0; d < access->view->traits.rank; d++) {
    const affine *index = &access->indices[d];
    int64_t least, most;
    if (!offset_range(index, NULL, &least, &most)) return false;
    sure->is_narrowed |= index->is_narrowed;
    sure->indices[d] = (index_span){.least = (int32_t)least, .most = (int32_t)most};
    for (int n = 0; n < signature->traits.rank; n++) sure->indices[d].scales[n] = (int32_t)scale_of(index, NULL, n);
  }
  return true;
}

// It looks only among the latest, which keeps the work linear.
static void add_reach(arena *arena, bounds *bounds, reach more) {
  enum { LATEST = 512 };
  for (int n = bounds->reaches.count - 1; n >= 0 && n >= bounds->reaches.count - LATEST; n--) {
    reach *known = &bounds->reaches.items[n];
    if (known->parameter != more.parameter || known->dimension != more.dimension) continue;
    if (memcmp(known->index.scales, more.index.scales, sizeof more.index.scales) != 0) continue;
    known->index.least = (int32_t)min64(known->index.least, more.index.least);
    known->index.most = (int32_t)max64(known->index.most, more.index.most);
    return;
  }
  PUSH(arena, &bounds->reaches, more);
}

bounds find_bounds(const signature *signature, const effects *effects, arena *arena) {
  bounds found = {0};
  FOR_EACH (access, effects->accesses) {
    const token *name = &effects->syntax->tokens.items[access->node->at];
    sure_access sure = {.parameter = access->view->number, .line = name->line, .column = name->column};
    if (!read_access(signature, access, &sure)) continue;
    snprintf(sure.file, sizeof sure.file, "%s", name->file);
    PUSH(arena, &found.accesses, sure);
    for (int d = 0; d < access->view->traits.rank; d++)
      add_reach(arena, &found, (reach){sure.parameter, d, sure.indices[d]});
  }
  return found;
}
