// Launches in one statement, for C and C++. kpl.h includes this file, and a program need not.
//
//   KPL_PARALLEL_FOR(engine, "axpy", kpl_range(0, n), "y(i) += a * x(i);", KPL_ARG(x), KPL_ARG(y), KPL_ARG(a));
//   KPL_PARALLEL_REDUCE(engine, "peak", kpl_indices_of(y), "acc = fmax(acc, y(i));", "max", &peak, KPL_ARG(y));
//
// Each gives a kpl_status, and evaluates its operands once. The label may be NULL. The result points to a double, a
// float, a bool or an integer of 32 or 64 bits, whose type is the reducer's. They need C11 or C++11.
#ifndef KPL_MACROS_H
#define KPL_MACROS_H

#include "kpl.h"

#define KPL_PARALLEL_FOR(engine, label, policy, /* body, arguments */...) \
  KPL_FOR_(engine, label, (policy), __VA_ARGS__, )
#define KPL_PARALLEL_REDUCE(engine, label, policy, body, reducer, /* result, arguments */...) \
  KPL_FOLD_(engine, KPL_PATTERN_REDUCE, label, (policy), body, reducer, __VA_ARGS__, )
#define KPL_PARALLEL_SCAN(engine, label, policy, body, reducer, /* result, arguments */...) \
  KPL_FOLD_(engine, KPL_PATTERN_SCAN, label, (policy), body, reducer, __VA_ARGS__, )
// A view, a double, a float or an integer, under its own name. KPL_NAMED(name, value) gives it another. An unsigned
// integer of 32 or 64 bits keeps its type, and any other becomes an int64_t.
#define KPL_ARG(variable) KPL_NAMED(#variable, variable)

// These policies are inline, since a kpl_policy may grow. Set its other members afterwards.
static inline kpl_policy kpl_range(int64_t lo, int64_t hi) {
  kpl_policy policy;
  __builtin_memset(&policy, 0, sizeof policy);
  policy.size = sizeof policy;
  policy.lo[0] = lo;
  policy.hi[0] = hi;
  return policy;
}

static inline kpl_policy kpl_mdrange(int rank, const int64_t *lo, const int64_t *hi) {
  kpl_policy policy = kpl_range(0, 0);
  policy.kind = KPL_MDRANGE;
  policy.rank = rank;
  for (int d = 0; d < rank && d < KPL_MAX_RANK; d++) {
    policy.lo[d] = lo[d];
    policy.hi[d] = hi[d];
  }
  return policy;
}

// With no view, it is a policy that every launch refuses.
static inline kpl_policy kpl_indices_of(const kpl_view *view) {
  kpl_policy policy = kpl_range(0, 0);
  policy.kind = KPL_MDRANGE;
  policy.rank = view ? kpl_view_describe(view)->rank : 0;
  for (int d = 0; d < policy.rank; d++) {
    const kpl_view_facts *facts = kpl_view_describe(view);
    policy.lo[d] = facts->begins[d];
    policy.hi[d] = facts->begins[d] + facts->extents[d];
  }
  return policy;
}

static inline kpl_policy kpl_team(int64_t league_size, int64_t team_size) {
  kpl_policy policy = kpl_range(0, league_size);
  policy.kind = KPL_TEAM;
  policy.team_size = team_size;
  return policy;
}

// The rest serves those macros, and may change. Each list of arguments starts with a blank, so that it is never empty.
// clang-format off
#if defined __cplusplus && __cplusplus >= 201103L
#define KPL_NULL_ nullptr
#else
#define KPL_NULL_ NULL
#endif

static inline kpl_status kpl_execute_(kpl_engine *engine, const char *file, int line, kpl_pattern pattern,
                                      const char *label, kpl_policy policy, const char *body, const char *reducer,
                                      const char *type, void *result, const kpl_named *args, int count) {
  const kpl_statement statement = {sizeof statement, file, line, pattern, label, &policy, body, args + 1, count - 1,
                                   reducer, type, result, KPL_NULL_};
  return kpl_execute(engine, &statement);
}

static inline kpl_named kpl_view_(const char *name, const kpl_view *view) {
  return kpl_named_arg(name, KPL_ARG_VIEW, view, KPL_NULL_);
}

#define KPL_NUMBER_(function, type, kind)                           \
  static inline kpl_named function(const char *name, type number) { \
    return kpl_named_number(name, kind, sizeof number, &number);    \
  }
KPL_NUMBER_(kpl_double_, double, KPL_FLOATING)
KPL_NUMBER_(kpl_float_, float, KPL_FLOATING)
KPL_NUMBER_(kpl_int64_, int64_t, KPL_SIGNED)
KPL_NUMBER_(kpl_uint32_, uint32_t, KPL_UNSIGNED)
KPL_NUMBER_(kpl_uint64_, uint64_t, KPL_UNSIGNED)

// Each type of number, as C promotes it, and what makes an argument of it.
#define KPL_NUMBERS_(X)                                                                                          \
  X(double, kpl_double_) X(float, kpl_float_) X(int, kpl_int64_) X(long, kpl_int64_) X(long long, kpl_int64_)    \
  X(unsigned, kpl_uint32_) X(unsigned long, kpl_uint64_) X(unsigned long long, kpl_uint64_)

// NOLINTBEGIN(bugprone-macro-parentheses): these operands are types
#ifndef __cplusplus
#define KPL_ARG_CASE_(type, function) type: function,
#define KPL_TYPE_CASE_(type, function) type *: #type,
#define KPL_NAMED(name, value) \
  _Generic(1 ? (value) : 0, KPL_NUMBERS_(KPL_ARG_CASE_) kpl_view *: kpl_view_, const kpl_view *: kpl_view_)(name, value)
#define KPL_TYPE_(result) _Generic((result), KPL_NUMBERS_(KPL_TYPE_CASE_) bool *: "bool")
#define KPL_ARGS_(...) \
  (kpl_named[]){{.number = 0}, __VA_ARGS__}, sizeof (kpl_named[]){{.number = 0}, __VA_ARGS__} / sizeof(kpl_named)
#elif __cplusplus >= 201103L
extern "C++" {
#define KPL_OVERLOADS_(type, function)                                                                 \
  static inline kpl_named kpl_named_(const char *name, type number) { return function(name, number); } \
  static inline const char *kpl_type_(type *) { return #type; }
KPL_NUMBERS_(KPL_OVERLOADS_)
static inline kpl_named kpl_named_(const char *name, const kpl_view *view) { return kpl_view_(name, view); }
static inline const char *kpl_type_(bool *) { return "bool"; }
template <int N> __attribute__((unused))
static kpl_status kpl_execute_(kpl_engine *engine, const char *file, int line, kpl_pattern pattern, const char *label,
                               kpl_policy policy, const char *body, const char *reducer, const char *type,
                               void *result, const kpl_named (&args)[N]) {
  return kpl_execute_(engine, file, line, pattern, label, policy, body, reducer, type, result, args, N);
}
}
#define KPL_NAMED(name, value) kpl_named_(name, value)
#define KPL_TYPE_(result) kpl_type_(decltype(+(result))())
#define KPL_ARGS_(...) {kpl_named(), __VA_ARGS__}
#endif
// NOLINTEND(bugprone-macro-parentheses)

#define KPL_FOR_(engine, label, policy, body, ...)                                                                \
  kpl_execute_(engine, __FILE__, __LINE__, KPL_PATTERN_FOR, label, policy, body, KPL_NULL_, KPL_NULL_, KPL_NULL_, \
               KPL_ARGS_(__VA_ARGS__))
#define KPL_FOLD_(engine, pattern, label, policy, body, reducer, result, ...)                              \
  kpl_execute_(engine, __FILE__, __LINE__, pattern, label, policy, body, reducer, KPL_TYPE_(result), result, \
               KPL_ARGS_(__VA_ARGS__))
// clang-format on

#endif
