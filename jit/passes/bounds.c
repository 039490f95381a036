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

static bool read_indices(const signature *signature, const affine *indices, int rank, sure_access *sure) {
  for (int d = 0; d < rank; d++) {
    int64_t least, most;
    if (!offset_range(&indices[d], NULL, &least, &most)) return false;
    sure->is_narrowed |= indices[d].is_narrowed;
    sure->indices[d] = (index_span){.least = (int32_t)least, .most = (int32_t)most};
    for (int n = 0; n < signature->traits.rank; n++)
      sure->indices[d].scales[n] = (int32_t)scale_of(&indices[d], NULL, n);
  }
  return true;
}

static bool read_access(const signature *signature, const element_access *access, sure_access *sure) {
  return access->is_certain && access->node->usage != ADDRESS_TAKEN && !shares_counter(access) &&
         read_indices(signature, access->indices, access->view->traits.rank, sure);
}

static sure_access place_of(const effects *effects, const element_access *access) {
  const token *name = &effects->syntax->tokens.items[access->node->at];
  sure_access sure = {.parameter = access->view->number, .line = name->line, .column = name->column};
  snprintf(sure.file, sizeof sure.file, "%s", name->file);
  return sure;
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
  enum { MAX_ENTRIES = 64 }; // every launch tests each of them
  bounds found = {0};
  FOR_EACH (access, effects->accesses) {
    sure_access sure = place_of(effects, access);
    if (!is_view(access->view) || !read_access(signature, access, &sure)) continue;
    PUSH(arena, &found.accesses, sure);
    for (int d = 0; d < access->view->traits.rank; d++)
      add_reach(arena, &found, (reach){sure.parameter, d, sure.indices[d]});
  }
  FOR_EACH (access, effects->list_accesses) {
    sure_entry sure = {.entry = place_of(effects, &access->element), .element = place_of(effects, &access->element)};
    if (found.entries.count == MAX_ENTRIES || !read_indices(signature, &access->entry, 1, &sure.entry)) continue;
    sure.names_element =
        !access->entry.count && access->element.indices && read_access(signature, &access->element, &sure.element);
    PUSH(arena, &found.entries, sure);
  }
  return found;
}
