// The front end does not follow a span or a pointer back to its view. So once a kernel writes through any span, it may
// write every view that it has made a span of.
#include "jit/passes/places.h"
#include "jit/front/algorithms.h"

bool is_element(const node *node) {
  if (node->kind != NODE_CALL) return node->kind == NODE_ELEMENT;
  return node->child->kind == NODE_LISTED || same_string(built_in_called(node), "kpl_at");
}

bool is_pointed_to(const node *node) {
  const bool is_called = node->parent && node->parent->kind == NODE_CALL && node->parent->child == node;
  if (is_called || node->type->kind == C_FUNCTION) return false;
  if (node->kind == NODE_SUBSCRIPT) return node->child->type->kind != C_ARRAY;
  // A bit-field has no address, and no type that the front end knows.
  return is_op(node, NODE_UNARY, "*") || (is_op(node, NODE_MEMBER, "->") && node->type->kind != C_UNKNOWN);
}

static bool is_narrowed(const node *place) {
  const node *parent = place->parent;
  if (parent->child != place) return false;
  if (parent->kind == NODE_SUBSCRIPT) return place->type->kind == C_ARRAY;
  return is_op(parent, NODE_MEMBER, ".") && parent->type->kind != C_UNKNOWN;
}

const node *place_from(const node *root) { return is_narrowed(root) ? place_from(root->parent) : root; }

// ---- Searches of the body and all that it reaches ----

static const node *find_in(const node *root, bool (*passes)(const node *)) {
  WALK (at, root) {
    if (at->is_reached && runs(at) && passes(at)) return at;
  }
  return NULL;
}

static const node *find(const effects *effects, bool (*passes)(const node *)) {
  const node *found = find_in(effects->syntax->body, passes);
  FOR_EACH (declaration, effects->syntax->declarations) {
    if (!found && (*declaration)->is_reached) found = find_in(*declaration, passes);
  }
  return found;
}

static bool is_refs_member(const node *at) { return at->kind == NODE_MEMBER && at->child->type->kind == C_REF; }

static bool is_prefetch(const node *call) { return same_string(built_in_called(call), "__builtin_prefetch"); }

// Whether the element's address, perhaps cast or moved along, goes only to a prefetch. That touches nothing.
static bool is_only_prefetched(const node *element) {
  const node *address = place_from(element)->parent;
  if (!is_op(address, NODE_UNARY, "&")) return false;
  while (address->parent->kind == NODE_BINARY || address->parent->kind == NODE_CAST) address = address->parent;
  return is_prefetch(address->parent);
}

static bool escapes(const node *at) {
  return is_refs_member(at) || (is_element(at) && place_from(at)->usage == ADDRESS_TAKEN && !is_only_prefetched(at));
}

const node *find_escape(const effects *effects) { return find(effects, escapes); }

static bool is_pointer_for_built_in(const node *at) {
  const node *call = at->parent;
  if (!call || call->kind != NODE_CALL || call->child == at || call->child->kind != NODE_NAME) return false;
  const symbol *called = call->child->symbol;
  if (starts_with(called->name->text, "kpl_") || same_string(called->name->text, "printf") || is_prefetch(call))
    return false;
  if (called->kind != SYMBOL_BUILT_IN && called->kind != SYMBOL_UNDECLARED && !called->is_linked) return false;
  return at->type->kind == C_POINTER || at->type->kind == C_ARRAY || (at->type->kind == C_UNKNOWN && !called->built_in);
}

static bool hides_access(const node *at) {
  if (is_pointer_for_built_in(at) || (is_op(at, NODE_MEMBER, "->") && at->type->kind == C_UNKNOWN)) return true;
  if (!is_element(at) && !is_pointed_to(at)) return false;
  const node *place = place_from(at);
  return place->usage == ADDRESS_TAKEN && place->type->kind != C_ARRAY && !is_op(place->parent, NODE_UNARY, "&");
}

bool has_unseen_accesses(const effects *effects) {
  return !effects->syntax || (find_escape(effects) && find(effects, hides_access));
}

static bool writes_through_span(const node *at) {
  if (!at->is_algorithm)
    return is_refs_member(at) || (same_string(built_in_called(at), "kpl_at") && may_change(at->usage));
  const algorithm_form *form = algorithm_forms;
  while (!same_string(form->name, algorithm_name(built_in_called(at)))) form++;
  return strpbrk(form->operands, "wW");
}

void find_writes(const signature *signature, const effects *effects, bool *may_write) {
  const bool has_spans_written = !effects->syntax || find(effects, writes_through_span);
  FOR_EACH (parameter, signature->parameters) {
    const bool is_pushed_to = has_role(parameter, LIST_ROLE) && reaches(effects, "kpl_push");
    may_write[parameter->number] =
        is_pushed_to || (has_spans_written && (!effects->syntax || effects->arguments[parameter->number].escapes));
  }
  WALK (at, effects->syntax ? effects->syntax->body : NULL) {
    const symbol *view = at->kind == NODE_CALL ? at->child->symbol : at->symbol;
    if (is_element(at) && runs(at) && may_change(at->usage) && view->parameter && !is_only_prefetched(at))
      may_write[view->parameter->number] = true;
  }
}
