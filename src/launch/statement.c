// A launch in one statement: turns its text and its numbers into a kpl_launch, and gives its errors the caller's line.
#include "src/data/type.h"
#include "src/engine.h"

#include <stdlib.h>

// ---- Arguments ----

kpl_named kpl_named_arg(const char *name, kpl_arg_kind kind, const void *value, const kpl_type *type) {
  // With no type, a scalar that lacks its value is refused, and not taken for one that holds its own.
  return (kpl_named){.arg = {name, kind, value, value ? type : NULL}};
}

kpl_named kpl_named_view(const char *name, const kpl_view *view) {
  return kpl_named_arg(name, KPL_ARG_VIEW, view, NULL);
}

static kpl_named named_number(const char *name, kpl_kind kind, const void *number, size_t size) {
  kpl_named named = {.arg = {name, KPL_ARG_SCALAR, NULL, type_number(kind, size)}};
  memcpy(&named.number, number, size);
  return named;
}

kpl_named kpl_named_double(const char *name, double number) {
  return named_number(name, KPL_FLOATING, &number, sizeof number);
}

kpl_named kpl_named_float(const char *name, float number) {
  return named_number(name, KPL_FLOATING, &number, sizeof number);
}

kpl_named kpl_named_int64(const char *name, int64_t number) {
  return named_number(name, KPL_SIGNED, &number, sizeof number);
}

static status read_arguments(kpl_engine *engine, const kpl_statement *statement, kpl_arg args[KPL_MAX_ARGS]) {
  if ((unsigned)statement->arg_count > KPL_MAX_ARGS)
    return REFUSE(engine, "a statement takes 0 to %d arguments, not %d", KPL_MAX_ARGS, statement->arg_count);
  if (!statement->args)
    return REFUSE(engine, "a statement has %d arguments, but no list of them", statement->arg_count);
  for (int n = 0; n < statement->arg_count; n++) {
    const kpl_named *named = &statement->args[n];
    const bool is_number = named->arg.kind == KPL_ARG_SCALAR || named->arg.kind == KPL_ARG_CONSTANT;
    args[n] = named->arg;
    if (is_number && !args[n].value && args[n].type && args[n].type->size <= sizeof named->number)
      args[n].value = &named->number;
  }
  return OK;
}

// ---- The launch ----

// `result` has room for one value of the statement's type, and no more.
static status choose_reducer(kpl_engine *engine, const kpl_statement *statement, const kpl_reducer **reducer) {
  const kpl_type *type = TYPE_DOUBLE;
  if (statement->type) TRY(kpl_type_get(engine, statement->type, &type));
  if (statement->reducer || !*reducer)
    TRY(kpl_reducer_get(engine, statement->reducer ? statement->reducer : "sum", type, reducer));
  const bool is_typed = statement->type || statement->reducer;
  if (!is_typed || kpl_reducer_type(*reducer) == type) return OK;
  return REFUSE(engine, "the result of %s is not one %s; for such a reducer, fill in a kpl_launch",
                kpl_reducer_name(*reducer), type->name);
}

static status execute(kpl_engine *engine, const kpl_statement *statement) {
  kpl_launch launch;
  kpl_arg args[KPL_MAX_ARGS];
  TRY(options_read(engine, statement->rest, &launch, sizeof launch));
  launch.size = sizeof launch;
  if (statement->label) launch.label = statement->label;
  if (statement->policy) launch.policy = statement->policy;
  if (statement->result) launch.result = statement->result;
  if (statement->body) TRY(kpl_source_create(engine, statement->body, strlen(statement->body), NULL, 0, &launch.body));
  if (statement->arg_count) {
    TRY(read_arguments(engine, statement, args));
    launch.args = args;
    launch.arg_count = statement->arg_count;
  }
  if ((unsigned)statement->pattern > KPL_PATTERN_SCAN) return REFUSE(engine, "a statement has an unknown pattern");
  if (statement->pattern == KPL_PATTERN_FOR) return kpl_parallel_for(engine, &launch);
  TRY(choose_reducer(engine, statement, &launch.reducer));
  return (statement->pattern == KPL_PATTERN_REDUCE ? kpl_parallel_reduce : kpl_parallel_scan)(engine, &launch);
}

// An error in the body may start with a line of its own, which is better than the statement's.
static void place_error(kpl_engine *engine, const char *file, int line) {
  const char *message = engine->error.message;
  const bool is_placed = starts_with(message, file) && message[strlen(file)] == ':';
  if (!is_placed) error_write(&engine->error, "%s:%d: %s", file, line, message);
}

kpl_status kpl_execute(kpl_engine *engine, const kpl_statement *given) {
  kpl_statement statement;
  TRY(options_read(engine, given, &statement, sizeof statement));
  const char *file = statement.line > 0 ? statement.file : NULL;
  const caller outer = engine->caller;
  engine->caller = (caller){file, statement.line, engine->listening_depth};
  const status result = execute(engine, &statement);
  engine->caller = outer;
  if (result != OK && file) place_error(engine, file, statement.line);
  return result;
}
