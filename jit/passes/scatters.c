// The front end has refused every other use of a scatter's elements.
#include "jit/passes/scatters.h"
#include "jit/edits.h"
#include "jit/passes/watching.h"

bool declare_block_copies(writer *writer) {
  bool has_scatter = false, has_copy = false;
  FOR_EACH (scatter, writer->signature->parameters) {
    if (!has_role(scatter, SCATTER_ROLE)) continue;
    if (!has_scatter) WRITE(writer, "#define KPL_BLOCK_COPIES(X)");
    has_scatter = true;
    if (scatter->traits.method != SCATTER_IN_BLOCK) continue;
    WRITE(writer, " X(%d, KPL_ADD_COPY%s)", scatter->number, scatter->traits.has_max ? "_OF_CELLS" : "");
    has_copy = true;
  }
  if (has_scatter) WRITE(writer, "\n");
  return has_copy;
}

// A CPU's launch may also be compiled for a GPU.
static const char *method_of(const writer *writer, const parameter *scatter) {
  if (scatter->traits.method == SCATTER_IN_BLOCK) return "IN_BLOCK";
  if (scatter->traits.method == SCATTER_ATOMICALLY || writer->schedule->is_gpu) return "ATOMICALLY";
  return scatter->traits.method == SCATTER_PLAINLY ? "PLAINLY" : "IN_SEGMENTS";
}

static const char *macro_for(writer *writer, const parameter *scatter) {
  if (!scatter->traits.has_max) return arena_printf(&writer->arena, "KPL_SCATTER_%s(&", method_of(writer, scatter));
  const bool watches = is_watched(writer->signature, writer->effects, writer->schedule->is_gpu);
  return arena_printf(&writer->arena, "KPL_%s_TERM(%d, %s, %s, &", watches ? "WATCHED" : "SCATTER", scatter->number,
                      method_of(writer, scatter), is_c_complex(scatter->type) ? "kpl_complex128" : "double");
}

void edit_addition(writer *writer, const node *update, const char *opening) {
  const node *target = update->child;
  const char *operation = *update->op == '+' ? ", add, (" : ", sub, (";
  insert_before(writer, target->first, opening);
  if (update->kind == NODE_ASSIGN) {
    replace_token(writer, update->at, operation);
    insert_after(writer, target->next->last, "))");
  } else {
    replace_token(writer, update->at, "");
    insert_after(writer, target->last, arena_printf(&writer->arena, "%s1))", operation));
  }
}

void edit_scatters(writer *writer) {
  FOR_EACH (access, writer->effects->accesses) {
    if (has_role(access->view, SCATTER_ROLE))
      edit_addition(writer, access->node->parent, macro_for(writer, access->view));
  }
}
