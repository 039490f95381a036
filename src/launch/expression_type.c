// The type of a C expression, as the front end reads it. Nothing is compiled, so this works while a graph is recorded.
#include "jit/diagnose.h"
#include "jit/front/effects.h"
#include "jit/front/types.h"
#include "src/data/type.h"
#include "src/launch/signature.h"
#include "src/names.h"
#include "src/source.h"

static bool gives_truth(const node *node) {
  return is_comparison(node) || is_op(node, NODE_BINARY, "&&") || is_op(node, NODE_BINARY, "||") ||
         is_op(node, NODE_UNARY, "!");
}

// NULL unless the body is one expression that gives a number.
static const kpl_type *type_of_body(const syntax *syntax) {
  static const kpl_kind kinds[] = {[C_BOOL] = KPL_BOOL,
                                   [C_SIGNED] = KPL_SIGNED,
                                   [C_UNSIGNED] = KPL_UNSIGNED,
                                   [C_FLOATING] = KPL_FLOATING,
                                   [C_COMPLEX] = KPL_COMPLEX};
  const node *statement = syntax ? syntax->body->child : NULL;
  if (!statement || statement->next || statement->kind != NODE_EXPRESSION) return NULL;
  if (gives_truth(statement->child)) return type_number(KPL_BOOL, 1);
  const c_type *type = statement->child->type;
  return is_c_number(type) || is_c_complex(type) ? type_number(kinds[type->kind], type->size) : NULL;
}

static status fail_at(kpl_engine *engine, const signature *signature, const remark *remark) {
  const place place = engine_locate(engine);
  const provenance provenance = {signature->pieces.items, signature->pieces.count, &place, NULL, signature};
  text message = {0};
  if (!explain_remark(&provenance, remark, &message)) text_put(&message, remark->words);
  const status result = message.failed ? NO_MEMORY_IN(engine) : FAIL(&engine->error, BAD_SOURCE, "%s", message.data);
  text_free(&message);
  return result;
}

static status read_type(kpl_engine *engine, const signature *signature, arena *arena, const kpl_type **type) {
  const effects *effects = arena->failed ? NULL : effects_of(signature, false, arena);
  if (arena->failed) return NO_MEMORY_IN(engine);
  if (effects->mistakes.count) return fail_at(engine, signature, &effects->mistakes.items[0]);
  if (effects->is_refused) return fail_at(engine, signature, &effects->doubt);
  *type = type_of_body(effects->syntax);
  if (*type) return OK;
  return REFUSE(engine, "the text must be one C expression that gives a number; if it is, cast it to the type that you "
                        "want, as in (double)(...)");
}

kpl_status kpl_expression_type(kpl_engine *engine, const kpl_source *expression, const char *const *names,
                               const kpl_type *const *types, int count, const kpl_type **type) {
  if (count < 0 || count > KPL_MAX_ARGS)
    return REFUSE(engine, "an expression takes at most %d names, not %d", KPL_MAX_ARGS, count);
  for (int n = 0; n < count; n++) TRY(check_name(engine, "value", names[n]));
  const kpl_source *body;
  TRY(source_compose(engine, "($0);", &expression, 1, &body));
  arena arena = {0};
  signature signature;
  sign_with_scalars(body, names, types, count, &arena, &signature);
  const status result = read_type(engine, &signature, &arena, type);
  arena_free(&arena);
  return result;
}
