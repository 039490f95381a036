// Reads how a body indexes one of its views, so that a large launch on a CPU can fetch it early or write it past the
// caches. A wrong guess at the indices only costs time, since kernels compare them as they run.
#include "jit/passes/streaming.h"
#include "base/tunables.h"

#include <inttypes.h>
#include <stdlib.h>

// Reads "(i + 1, j, k - 2)": the policy's indices in order, each moved by a number or not at all.
static bool take_neighbour(const signature *signature, const char **at, int64_t offsets[MAX_RANK]) {
  for (int d = 0; d < signature->traits.rank; d++) {
    if (!take(at, d ? "," : "(") || !take(at, signature->indices[d])) return false;
    const int sign = take(at, "+") ? 1 : take(at, "-") ? -1 : 0;
    if (sign && !is_digit(*(*at = skip_blanks(*at)))) return false;
    offsets[d] = sign ? sign * min64(strtoll(*at, NULL, 10), PREFETCH_FURTHEST_PLANE) : 0;
    if (sign) *at = token_end(*at);
  }
  return take(at, ")");
}

// Whether a macro of this code could use the view where the body does not name it.
static bool may_hide(const char *code, const char *name) {
  bool in_directive = false;
  for (const char *at = code, *end; *at; at = end) {
    end = token_end(at);
    // Compilers join lines even where blanks follow the backslash, and even within a word.
    const bool joins_oddly = *at == '\\' && (at[1] != '\n' || (at > code && !is_blank(at[-1]) && !is_blank(*end)));
    if (joins_oddly || starts_with(at, "##") || starts_with(at, UNSEEN_HEADER)) return true;
    if (in_directive && is_word(at, end, name)) return true;
    in_directive = *at == '#' || (in_directive && *at != '\n');
  }
  return false;
}

static bool is_hidden(const signature *signature, const char *name) {
  bool hidden = may_hide(text_string(&signature->body->code), name);
  for (int n = 0; n < signature->libraries.count; n++)
    hidden |= may_hide(text_string(&signature->libraries.items[n]->code), name);
  FOR_EACH (leaf, signature->leaves)
    if (!leaf->operation)
      hidden |= may_hide(text_string(&leaf->init->code), name) || may_hide(text_string(&leaf->join->code), name);
  return hidden;
}

// Roughly, whether every item gets to a place in the body.
typedef struct flow {
  int braces, brackets;
  bool in_condition, is_guarded, may_have_left;
} flow;

static void follow(flow *flow, const char *at, const char *end) {
  flow->braces += (*at == '{') - (*at == '}');
  flow->brackets += (*at == '(') - (*at == ')');
  flow->in_condition |= is_word(at, end, "if") || is_word(at, end, "switch");
  flow->is_guarded |= (flow->in_condition && *at == ')' && flow->brackets == 0) || is_word(at, end, "else") ||
                      *at == '?' || starts_with(at, "&&") || starts_with(at, "||");
  flow->may_have_left |= is_word(at, end, "return");
  if (flow->braces == 0 && (*at == ';' || *at == '}')) flow->in_condition = flow->is_guarded = false;
}

static traffic traffic_of(const signature *signature, loop_order order, const parameter *parameter) {
  const kernel_traits *kernel = &signature->traits;
  const argument_traits *traits = &parameter->traits;
  const char *name = parameter->name;
  traffic traffic = {.dimension = nth_fastest_dimension(order, (int)min64(kernel->rank - 1, 2))};
  if (!parameter->kind->has_pointer || traits->rank != kernel->rank || traits->unit != nth_fastest_dimension(order, 0))
    return traffic;

  // Prefetch only the accesses that every item makes. A scan stores whenever `final` is true.
  bool only_stored = true;
  flow flow = {0};
  for (const char *at = text_string(&signature->body->code), *last = ""; *(at = skip_blanks(at));) {
    const char *token = at;
    if (*last != '.' && take(&at, name)) {
      int64_t offsets[MAX_RANK] = {0};
      const char *end = at;
      const bool is_near = take_neighbour(signature, &end, offsets);
      if (is_near && (kernel->pattern == PATTERN_SCAN || !(flow.is_guarded || flow.may_have_left))) {
        traffic.is_near = true;
        traffic.lead = max64(traffic.lead, offsets[traffic.dimension]);
      }
      for (int d = 0; d < kernel->rank; d++) only_stored &= offsets[d] == 0;
      only_stored &= is_near && take(&end, "=") && *end != '=';
    } else if (!take_fact(&at, name)) {
      follow(&flow, token, at = token_end(token));
    }
    last = token;
  }
  const bool is_word_sized =
      !*parameter->type->definition && (parameter->type->size == 4 || parameter->type->size == 8);
  traffic.is_streamed =
      traffic.is_near && only_stored && traits->exclusive && is_word_sized && !is_hidden(signature, name);
  return traffic;
}

const streaming *find_streaming(const signature *signature, loop_order order, arena *arena) {
  streaming *found = arena_allocate(arena, sizeof *found + signature->parameters.count * sizeof *found->views);
  for (int n = 0; found && n < signature->parameters.count; n++) {
    found->views[n] = traffic_of(signature, order, &signature->parameters.items[n]);
    found->streams |= found->views[n].is_streamed;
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
    const bool is_dense = view->kind->has_pointer && view->traits.rank == 1 && view->traits.unit == 0;
    if (!traffic.is_streamed && (traffic.is_near || (is_dense && signature->traits.pattern == PATTERN_SCAN)))
      WRITE(writer, " X(%d, %" PRId64 " * kpl_p->kpl_arg%d[%d][0])", view->number, traffic.lead, view->number,
            traffic.dimension);
  }
  WRITE(writer, "\n");
}
