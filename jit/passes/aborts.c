// An abort that is a statement of the body can return, which leaves the skeleton and the other items undisturbed. Any
// other leaves the kernel, as builtins/leaving.h has it.
#include "jit/passes/aborts.h"
#include "jit/edits.h"

static bool is_in_body(const syntax *syntax, const node *node) { return node->first >= syntax->body->first; }

static bool can_return(const signature *signature, const syntax *syntax, const node *call) {
  const bool is_statement = call->parent->kind == NODE_EXPRESSION && call->parent->parent->kind != NODE_FOR;
  const bool is_loops_statement = call->parent->kind == NODE_EXPRESSION && !call->parent->next;
  return !signature->traits.team_size && is_in_body(syntax, call) && (is_statement || is_loops_statement) &&
         call->first == call->child->at;
}

bool must_leave(const signature *signature, const effects *effects) {
  if (!effects->syntax) return reaches(effects, "kpl_abort");
  FOR_EACH (call, effects->aborts) {
    if (!can_return(signature, effects->syntax, *call)) return true;
  }
  return false;
}

bool needs_current_item(const effects *effects) {
  if (reaches(effects, "kpl_league_rank")) return true;
  if (!effects->syntax) return reaches(effects, "kpl_abort");
  FOR_EACH (call, effects->aborts) {
    if (!is_in_body(effects->syntax, *call)) return true;
  }
  return false;
}

void edit_aborts(writer *writer) {
  FOR_EACH (call, writer->effects->aborts) {
    if (can_return(writer->signature, writer->effects->syntax, *call))
      replace_token(writer, (*call)->child->at, "KPL_ABORT_AND_RETURN");
  }
}
