// kpl_abort. A kernel only records the format and the values, and the engine puts them together.
// provides: kpl_abort
// needs: builtins/faults.h

KPL_COLD void kpl_tell_text(kpl_fault *fault, const char *text) {
  const int last = sizeof fault->texts - 1;
  if (fault->text_bytes > last) return;
  for (; text && *text && fault->text_bytes < last; text++) fault->texts[fault->text_bytes++] = *text;
  fault->texts[fault->text_bytes++] = 0;
}

// NULL if another fault came first.
KPL_COLD kpl_fault *kpl_begin_fault(kpl_fault *fault, kpl_counters *counters, const void *origin, int kind,
                                    const char *text, const char *file, int line) {
  if (!kpl_is_first(counters, ~0ull)) return NULL;
  fault->origin = origin;
  fault->placed = 1;
  kpl_tell_text(fault, text);
  return kpl_describe(fault, kind, file, line);
}

KPL_INLINE void kpl_end_fault(void) {
#if KPL_ON_GPU
  __threadfence_system(); // the host may look as soon as the launch has a result
#endif
}

// The body has its own plan and indices. It redefines these two, which a library's functions go by.
#define KPL_OWN_PLAN KPL_REPORTING
#define KPL_OWN_INDEX(d) KPL_CURRENT(d)

// Runs the statements if this is the first fault, with kpl_f as its record.
#define KPL_ON_FIRST_FAULT(kind, text, file, line, ...)                                                              \
  kpl_fault *const kpl_f =                                                                                           \
      kpl_begin_fault(KPL_OWN_PLAN.fault, KPL_OWN_PLAN.counters, KPL_OWN_PLAN.origin, kind, text, file, line);       \
  if (kpl_f) {                                                                                                       \
    KPL_UNROLL                                                                                                       \
    for (int kpl_d = 0; kpl_d < (KPL_TEAMS ? 1 : KPL_RANK); kpl_d++) kpl_f->iteration[kpl_d] = KPL_OWN_INDEX(kpl_d); \
    if (KPL_TEAMS) kpl_f->iteration[1] = KPL_MEMBER_IF_ANY;                                                          \
    __VA_ARGS__;                                                                                                     \
    kpl_end_fault();                                                                                                 \
  }
#if KPL_TEAMS
#define KPL_MEMBER_IF_ANY KPL_MEMBER
#else
#define KPL_MEMBER_IF_ANY 0
#endif

// ---- The values ----

struct kpl_no_value;
#define KPL_NO_VALUE ((struct kpl_no_value *)0)

KPL_INLINE kpl_told *kpl_next_value(kpl_fault *fault, int kind) {
  kpl_told *value = &fault->values[fault->value_count++];
  value->kind = kind;
  return value;
}
KPL_INLINE void kpl_tell_signed(kpl_fault *fault, int64_t x) { kpl_next_value(fault, KPL_SIGNED_VALUE)->whole = x; }
KPL_INLINE void kpl_tell_unsigned(kpl_fault *fault, uint64_t x) {
  kpl_next_value(fault, KPL_UNSIGNED_VALUE)->whole = x;
}
KPL_INLINE void kpl_tell_real(kpl_fault *fault, double x) { kpl_next_value(fault, KPL_REAL_VALUE)->real = x; }
KPL_INLINE void kpl_tell_string(kpl_fault *fault, const char *text) {
  kpl_next_value(fault, KPL_TEXT_VALUE)->whole = fault->text_bytes;
  kpl_tell_text(fault, text);
}

#if KPL_ON_GPU
template <class T> KPL_INLINE void kpl_tell(kpl_fault *fault, T x) {
  if constexpr (KPL_IS_REAL(+x))
    kpl_tell_real(fault, x);
  else if constexpr ((decltype(+x))-1 > 0)
    kpl_tell_unsigned(fault, x);
  else
    kpl_tell_signed(fault, x);
}
KPL_INLINE void kpl_tell(kpl_fault *fault, const char *text) { kpl_tell_string(fault, text); }
KPL_INLINE void kpl_tell(kpl_fault *fault, char *text) { kpl_tell_string(fault, text); }
KPL_INLINE void kpl_tell(kpl_fault *, kpl_no_value *) {}
#define KPL_TELL(x) kpl_tell(kpl_f, x)
#else
KPL_INLINE void kpl_tell_nothing(kpl_fault *fault, struct kpl_no_value *none) {}
// clang-format off
#define KPL_TELL(x)                                                                                          \
  _Generic((x), float: kpl_tell_real, double: kpl_tell_real, long double: kpl_tell_real,                     \
           unsigned: kpl_tell_unsigned, unsigned long: kpl_tell_unsigned, unsigned long long: kpl_tell_unsigned, \
           char *: kpl_tell_string, const char *: kpl_tell_string, struct kpl_no_value *: kpl_tell_nothing,  \
           default: kpl_tell_signed)(kpl_f, x)
// clang-format on
#endif

#define KPL_FOUR_NO_VALUES KPL_NO_VALUE, KPL_NO_VALUE, KPL_NO_VALUE, KPL_NO_VALUE
#define KPL_RECORD_ABORT(...) \
  KPL_RECORD_PADDED(__VA_ARGS__, KPL_FOUR_NO_VALUES, KPL_FOUR_NO_VALUES, KPL_FOUR_NO_VALUES, KPL_NO_VALUE)
#define KPL_RECORD_PADDED(...) KPL_RECORD_TWELVE(__VA_ARGS__)
#define KPL_RECORD_TWELVE(format, a, b, c, d, e, f, g, h, i, j, k, l, ...)                                        \
  KPL_ON_FIRST_FAULT(KPL_ABORTED, format, __FILE__, __LINE__, KPL_TELL(a), KPL_TELL(b), KPL_TELL(c), KPL_TELL(d), \
                     KPL_TELL(e), KPL_TELL(f), KPL_TELL(g), KPL_TELL(h), KPL_TELL(i), KPL_TELL(j), KPL_TELL(k),   \
                     KPL_TELL(l))

// ---- The two ways to end an item. jit/passes/aborts.c picks the second where it can ----

#define kpl_abort(...)                                                  \
  (void)KPL_EXPRESSION_BEGIN KPL_RECORD_ABORT(__VA_ARGS__) kpl_leave(); \
  KPL_EXPRESSION_END(0)

#define KPL_ABORT_AND_RETURN(...) \
  do {                            \
    KPL_RECORD_ABORT(__VA_ARGS__) \
    return;                       \
  } while (false)
