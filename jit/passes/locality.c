#include "jit/passes/locality.h"

bool is_indirect(const effects *effects, bool of_writes) {
  FOR_EACH (access, effects->accesses) {
    if (may_change(access->node->usage) != of_writes) continue;
    WALK (at, access->node) {
      if (at != access->node && at->kind == NODE_ELEMENT) return true;
    }
  }
  return false;
}

// Whether the policy's index of that dimension moves the access from row to row.
static bool crosses_rows(const element_access *access, int dimension) {
  const argument_traits *traits = &access->view->traits;
  for (int d = 0; d < traits->rank; d++)
    if (d != traits->unit && scale_of(&access->indices[d], NULL, dimension)) return true;
  return false;
}

// Whether it moves the access along a row.
static bool follows_row(const element_access *access, int dimension) {
  const argument_traits *traits = &access->view->traits;
  return traits->unit >= 0 && traits->unit < traits->rank && scale_of(&access->indices[traits->unit], NULL, dimension);
}

bool transposes(const signature *signature, const effects *effects, loop_order order) {
  const kernel_traits *traits = &signature->traits;
  if (traits->pattern != PATTERN_FOR || traits->team_size || traits->rank < 2) return false;
  FOR_EACH (access, effects->accesses) {
    if (crosses_rows(access, nth_fastest_dimension(order, 0)) && follows_row(access, nth_fastest_dimension(order, 1)))
      return true;
  }
  return false;
}

const element_access *first_strided_access(const effects *effects, const parameter *view, loop_order order) {
  FOR_EACH (access, effects->accesses) {
    if (access->view == view && crosses_rows(access, nth_fastest_dimension(order, 0))) return access;
  }
  return NULL;
}
