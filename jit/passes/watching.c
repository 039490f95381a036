// Puts one of the macros of kernels/checks/watching.h around each access, in the body and in the libraries:
//
//   y(i) = x(i).mass    becomes   KPL_ASSIGNED(1, (y(i)), (KPL_SEEN(x(i).mass)))
//   y(i) += 1           becomes   KPL_UPDATING(1, KPL_CHANGED(y(i)) += 1)
//
// A place is wrapped with the fields that follow it, so two items may have a field each. The macros go by addresses,
// and so need not know which view a span or a pointer came from. The in-kernel algorithms use them directly.
//
// Other passes wrap expressions too. What must be outside theirs is inserted before they run, and the rest after.
#include "jit/passes/watching.h"
#include "jit/edits.h"
#include "jit/files.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"
#include "jit/parameters.h"
#include "jit/passes/places.h"
#include "jit/struct_helpers.h"

bool is_watched(const signature *signature, const effects *effects, bool is_gpu) {
  return effects->syntax && signature->traits.checked & (is_gpu ? CHECK_NAN : WATCHING_CHECKS);
}

static bool watches(const writer *writer) {
  return is_watched(writer->signature, writer->effects, writer->schedule->is_gpu);
}

static int watched_lanes(const writer *writer) {
  const kernel_traits *traits = &writer->signature->traits;
  return traits->team_size && traits->checked & CHECK_RACES && !writer->schedule->is_gpu ? traits->vector_length : 1;
}

// ---- Declarations ----

typedef ARRAY(const c_type *) type_list;

static void list_structs(writer *writer, const c_type *type, type_list *list) {
  while (type->kind == C_ARRAY) type = type->element;
  if (type->kind != C_STRUCT) return;
  FOR_EACH (known, *list) {
    if (same_string((*known)->c_name, type->c_name)) return;
  }
  PUSH(&writer->arena, list, type);
  for (int n = 0; n < type->count; n++) list_structs(writer, type->fields[n].type, list);
}

static void declare_comparisons(writer *writer) {
  const signature *signature = writer->signature;
  type_list types = {0};
  for (size_t bytes = writer->effects->has_half ? 2 : 4; bytes <= 8; bytes *= 2) {
    PUSH(&writer->arena, &types, c_number(C_FLOATING, bytes));
    if (writer->effects->has_complex && bytes > 2) PUSH(&writer->arena, &types, c_number(C_COMPLEX, 2 * bytes));
  }
  FOR_EACH (type, signature->structs) list_structs(writer, *type, &types);
  if (signature->accumulator) list_structs(writer, signature->accumulator, &types);
  for (int n = 0; n < types.count; n++) {
    WRITE(writer, "typedef %s kpl_compared%d;\n", spell_type(writer, types.items[n]), n);
    WRITE(writer, "KPL_INLINE bool kpl_equals%d(const kpl_compared%d *kpl_x, const kpl_compared%d *kpl_y) {\n", n, n,
          n);
    write_comparison(writer, types.items[n], "", 0);
    WRITE(writer, "return true;\n}\n");
  }
  WRITE(writer, "#define KPL_COMPARED_TYPES(X)");
  for (int n = 0; n < types.count; n++) WRITE(writer, " X(kpl_compared%d, kpl_equals%d)", n, n);
  WRITE(writer, "\n");
}

static bool has_plain_items(const writer *writer) {
  const signature *signature = writer->signature;
  FOR_EACH (parameter, signature->parameters) {
    if (has_role(parameter, SCATTER_ROLE)) return false;
  }
  return !signature->traits.team_size && signature->traits.pattern != PATTERN_SCAN &&
         !reaches(writer->effects, "kpl_atomic_*");
}

// A NaN that was read unseen would seem to be new.
void declare_watches(writer *writer) {
  if (!watches(writer)) return;
  const uint8_t checked = writer->signature->traits.checked;
  WRITE(writer, "#define KPL_FINDS_NAN %d\n#define KPL_WATCHED_LANES %d\n",
        checked & CHECK_NAN && !has_unseen_accesses(writer->effects), watched_lanes(writer));
  WRITE(writer, "#define KPL_HAS_PLAIN_ITEMS %d\n", has_plain_items(writer));
  declare_comparisons(writer);
  if (checked & SHADOW_CHECKS && !writer->schedule->is_gpu) paste_file(writer, "checks/host_accesses.h");
  paste_file(writer, "checks/watching.h");
}

// ---- Edits ----

static void wrap(writer *writer, int first, int last, const char *opening) {
  insert_before(writer, first, opening);
  insert_after(writer, last, ")");
}

static void watch_operand(writer *writer, const node *value) {
  if (!is_whole(value->type)) wrap(writer, value->first, value->last, "KPL_STORED(1, ");
}

// kpl_atomic_add(p, x) becomes KPL_ATOMICALLY(kind, (p), kpl_atomic_add(kpl_atom, x)).
static void watch_atomic(writer *writer, const node *call) {
  const char *name = built_in_called(call), *operation = name + strlen("kpl_atomic_");
  const node *address = call->child->next;
  if (!address) return;
  const char *kind = is_among("store exchange", operation) ? "WRITES" : address->next ? "UPDATES" : "READS";
  replace_token(writer, call->child->at, arena_printf(&writer->arena, "KPL_ATOMICALLY(KPL_%s_ATOMICALLY, ", kind));
  insert_after(writer, address->last, arena_printf(&writer->arena, "), %s(kpl_atom", name));
  replace_token(writer, call->last_child->last + 1, "))");
  if (address->next && !is_among("min max", operation)) watch_operand(writer, call->last_child);
}

static void run_as_lane(writer *writer, const node *statement, const char *turn) {
  if (statement->kind == NODE_EMPTY) return;
  insert_before(writer, statement->first, arena_printf(&writer->arena, "{ KPL_AS_LANE(%s); ", turn));
  insert_after(writer, statement->last, " }");
}

static void watch_lanes(writer *writer, const node *at) {
  if (at->kind == NODE_SINGLE) run_as_lane(writer, at->child, "0");
  if (at->kind != NODE_TEAM_FOR) return;
  const bool has_reducer = !strstr(at->op, "_FOR");
  if (has_reducer) insert_after(writer, at->last, " kpl_join_lanes();");
  if (!strstr(at->op, "VECTOR")) return;
  const node *lo = nth_child(at, has_reducer);
  const char *counter = at->symbol->name->text;
  if (is_cxx_keyword(counter)) counter = disguise(&writer->arena, counter);
  wrap(writer, lo->first, lo->last, "KPL_FIRST_TURN(");
  run_as_lane(writer, at->last_child, arena_printf(&writer->arena, "%s - kpl_first_turn", counter));
}

static bool is_scatters(const node *root) {
  return root->kind == NODE_ELEMENT && has_role(root->symbol->parameter, SCATTER_ROLE);
}

// Other passes may rewrite an update of these two, so only its operand is wrapped.
static bool is_summed_into(const node *root) { return is_scatters(root) || is_named(root, SYMBOL_ACCUMULATOR); }

// The place that starts at `root`, if it is read or written there, and is one to watch.
static const node *watched_place(const writer *writer, const node *root, bool follows_pointers) {
  const bool is_accumulator = is_named(root, SYMBOL_ACCUMULATOR) && writer->signature->traits.checked & CHECK_NAN;
  if (!runs(root) || !(is_element(root) || is_accumulator || (follows_pointers && is_pointed_to(root)))) return NULL;
  const node *place = place_from(root);
  if (is_accumulator && is_whole(place->type)) return NULL;
  const bool is_target = place->parent->kind == NODE_ASSIGN || place->parent->kind == NODE_STEP;
  return place->usage == USED_AS_VALUE || (may_change(place->usage) && is_target && place->type->kind != C_ARRAY)
             ? place
             : NULL;
}

static const char *opening_for(writer *writer, const char *macro, const node *root, const char *rest) {
  return arena_printf(&writer->arena, "%s(%d, %s", macro, is_element(root), rest);
}

void open_watches(writer *writer, const node *root) {
  if (!watches(writer)) return;
  const bool follows_pointers = find_escape(writer->effects);
  WALK (at, root) {
    if (watched_lanes(writer) > 1) watch_lanes(writer, at);
    if (runs(at) && starts_with(built_in_called(at), "kpl_atomic_")) watch_atomic(writer, at);
    const node *place = watched_place(writer, at, follows_pointers);
    if (!place || place->usage == USED_AS_VALUE || place->parent->kind != NODE_ASSIGN) continue;
    if (is_summed_into(at))
      watch_operand(writer, place->next);
    else if (place->usage == UPDATED)
      wrap(writer, place->first, place->next->last, opening_for(writer, "KPL_UPDATING", at, ""));
  }
}

static void watch_store(writer *writer, const node *root, const node *place) {
  const node *store = place->parent;
  if (place->usage == WRITTEN) {
    insert_before(writer, place->first, opening_for(writer, "KPL_ASSIGNED", root, "("));
    replace_token(writer, store->at, "), (");
    return insert_after(writer, place->next->last, "))");
  }
  if (store->kind == NODE_STEP)
    wrap(writer, (int)min64(store->at, place->first), (int)max64(store->at, place->last), "KPL_UPDATING(0, ");
  wrap(writer, place->first, place->last, "KPL_CHANGED(");
}

static bool is_team_algorithm(const node *at) {
  return at->is_algorithm && starts_with(built_in_called(at), "kpl_team_");
}

void close_watches(writer *writer, const node *root) {
  if (!watches(writer)) return;
  const bool follows_pointers = find_escape(writer->effects);
  WALK (at, root) {
    if (watched_lanes(writer) > 1 && is_team_algorithm(at)) wrap(writer, at->first, at->last, "KPL_AS_FIRST_LANE(");
    const node *place = watched_place(writer, at, follows_pointers);
    if (place && place->usage == USED_AS_VALUE)
      wrap(writer, place->first, place->last, "KPL_SEEN(");
    else if (place && !is_summed_into(at))
      watch_store(writer, at, place);
  }
}
