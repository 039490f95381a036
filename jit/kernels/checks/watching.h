// What jit/passes/watching.c puts around each access, for the checks of races, of unwritten reads and of NaNs.
//
// KPL_COMPARED_TYPES lists the types that can hold a NaN or padding, each with a function that compares two values.
// `is_element` is false for an access through a pointer, which may be to a local variable.

#ifndef KPL_TOUCH
#define KPL_TOUCH(kind, pointer, is_same)
#define kpl_announce_item(plan, indices, final)
#endif

// ---- NaNs ----

#if KPL_ON_GPU
template <class T> KPL_INLINE bool kpl_holds_nan(const volatile T *) { return false; }
#define KPL_OVERLOAD(T, equals) \
  KPL_INLINE bool kpl_holds_nan(const volatile T *x) { return !equals((const T *)x, (const T *)x); }
KPL_COMPARED_TYPES(KPL_OVERLOAD)

// The members of a team hand each other values, so they have one flag between them.
__shared__ volatile bool kpl_nan_flags[KPL_TEAMS ? 1 : KPL_THREADS];
#define kpl_has_read_nan kpl_nan_flags[KPL_TEAMS ? 0 : KPL_THREAD]

KPL_INLINE void kpl_before_item(const kpl_plan *, const int64_t *, bool) {
  if (KPL_TEAMS) __syncthreads();
  kpl_has_read_nan = false;
  if (KPL_TEAMS) __syncthreads();
}

#else
KPL_INLINE bool kpl_always(const void *x, const void *y) { return true; }
KPL_INLINE bool kpl_never(const void *x, const void *y) { return false; }
#define KPL_ASSOCIATE(T, equals) \
  T:                             \
  equals,
// clang-format off
#define KPL_EQUALS(x, y, otherwise) \
  _Generic(*(x), KPL_COMPARED_TYPES(KPL_ASSOCIATE) default: otherwise)((const void *)(x), (const void *)(y))
// clang-format on
#define kpl_holds_nan(x) !KPL_EQUALS(x, x, kpl_always)
#define KPL_IS_SAME(x, y) (!__builtin_memcmp((const void *)x, y, sizeof *x) || KPL_EQUALS(x, y, kpl_never))

static bool kpl_has_read_nan;

KPL_INLINE void kpl_before_item(const kpl_plan *plan, const int64_t *indices, bool final) {
  if (!KPL_TEAMS || indices[KPL_TEAMS] == 0) kpl_has_read_nan = false;
  kpl_announce_item(plan, indices, final);
}
#endif

#define KPL_NOTE_NAN(pointer) \
  if (KPL_FINDS_NAN && __builtin_expect(kpl_holds_nan(pointer), 0)) kpl_has_read_nan = true

KPL_COLD void kpl_refuse_nan(int64_t address, int64_t bytes, const char *file, int line) {
  const int64_t place[] = {address, bytes};
  if (!kpl_has_read_nan) kpl_refuse(KPL_BAD_VALUE, 0, 0, place, 2, 0, 0, 0, file, line);
}

// `kpl_target` is the address that is being stored to, where a macro below knows it.
enum { kpl_target };
#define KPL_STORED(is_element, ...)                                    \
  KPL_EXPRESSION_BEGIN const auto kpl_stored = ((void)0, __VA_ARGS__); \
  if (KPL_FINDS_NAN && is_element && kpl_holds_nan(&kpl_stored))       \
    kpl_refuse_nan(kpl_target, sizeof kpl_stored, __FILE__, __LINE__); \
  KPL_EXPRESSION_END(kpl_stored)

// ---- Places, which stay assignable ----

#if KPL_ON_GPU
// Templates, since a lambda could not stand inside sizeof or kpl_typeof.
template <class T> KPL_INLINE T &kpl_seen(T &place) {
  KPL_NOTE_NAN(&place);
  return place;
}
template <class T> KPL_INLINE T &kpl_changed(int64_t &target, T &place) {
  target = (int64_t)&place;
  return kpl_seen(place);
}
#define KPL_SEEN(...) kpl_seen(__VA_ARGS__)
#define KPL_CHANGED(...) kpl_changed(kpl_target, __VA_ARGS__)
#define KPL_OVERWRITTEN(...) (__VA_ARGS__)

#else
#define KPL_TOUCHED(kind, place, ...)    \
  (*({                                   \
    const auto kpl_touched = &place;     \
    KPL_TOUCH(kind, kpl_touched, false); \
    __VA_ARGS__;                         \
    kpl_touched;                         \
  }))
#define KPL_SEEN(...) KPL_TOUCHED(KPL_READS, (__VA_ARGS__), KPL_NOTE_NAN(kpl_touched))
#define KPL_CHANGED(...) \
  KPL_TOUCHED(KPL_UPDATES, (__VA_ARGS__), kpl_target = (int64_t)kpl_touched; KPL_NOTE_NAN(kpl_touched))
#define KPL_OVERWRITTEN(...) KPL_TOUCHED(KPL_WRITES, (__VA_ARGS__), )
#endif

// ---- Stores ----

#define KPL_ASSIGNED(is_element, place, value)                                \
  KPL_EXPRESSION_BEGIN const auto kpl_assigned = &place;                      \
  const KPL_TYPEOF(*kpl_assigned) kpl_given = value;                          \
  const int64_t kpl_target = (int64_t)kpl_assigned;                           \
  KPL_TOUCH(KPL_WRITES, kpl_assigned, KPL_IS_SAME(kpl_assigned, &kpl_given)); \
  *kpl_assigned = KPL_STORED(is_element, kpl_given);                          \
  KPL_EXPRESSION_END(kpl_given)

// Around `KPL_CHANGED(place) += x`, or the like.
#define KPL_UPDATING(is_element, ...)          \
  KPL_EXPRESSION_BEGIN int64_t kpl_target = 0; \
  KPL_EXPRESSION_END(KPL_STORED(is_element, __VA_ARGS__))

// `call` is the atomic itself, on kpl_atom. It may make a NaN out of two infinities. A GPU cannot look for that
// afterwards, when another thread may have passed one on.
#define KPL_ATOMICALLY(kind, address, call)                           \
  KPL_EXPRESSION_BEGIN const auto kpl_atom = address;                 \
  const int64_t kpl_target = (int64_t)kpl_atom;                       \
  KPL_NOTE_NAN(kpl_atom);                                             \
  const auto kpl_was = call;                                          \
  KPL_TOUCH(kind, kpl_atom, false);                                   \
  if (KPL_FINDS_NAN && !KPL_ON_GPU && kpl_holds_nan(kpl_atom))        \
    kpl_refuse_nan(kpl_target, sizeof *kpl_atom, __FILE__, __LINE__); \
  KPL_EXPRESSION_END(kpl_was)

#undef KPL_SCATTER_ATOMICALLY
#define KPL_SCATTER_ATOMICALLY(place, operation, x) \
  ((void)KPL_ATOMICALLY(KPL_UPDATES_ATOMICALLY, (place), kpl_atomic_##operation(kpl_atom, x)))

// With `max`, a scatter's pointer leads to its cells. The view itself is at kpl_copiesN.
#define KPL_WATCHED_TERM(n, method, type, place, operation, x)                                     \
  (void)KPL_EXPRESSION_BEGIN const auto kpl_stand_in = (place);                                    \
  const auto kpl_atom = (KPL_TYPEOF(*kpl_p##n) *)kpl_p->kpl_copies##n + (kpl_stand_in - kpl_p##n); \
  const int64_t kpl_target = (int64_t)kpl_atom;                                                    \
  const type kpl_watched_term = (type)(x);                                                         \
  KPL_TOUCH(KPL_UPDATES_ATOMICALLY, kpl_atom, false);                                              \
  KPL_SCATTER_TERM(n, method, type, kpl_stand_in, operation, kpl_watched_term);                    \
  KPL_EXPRESSION_END(0)
