// What algorithms are made of inside a kernel. Each is written once, as a macro whose first argument L says who runs
// it: KPL_ONE for one thread, or KPL_MANY for a team. User expressions come last, so that they may hold commas.
// provides: kpl_pair KPL_SAME KPL_LESS KPL_NAN_LAST KPL_CONSTRUCT
#define KPL_ALGO_H

// ---- Elements ----

// The order of numbers everywhere: that of <, with NaN last. KPL_NAN_LAST does the same for a user's comparison.
#define KPL_LESS(x, y) (((x) < (y)) | (((x) == (x)) & ((y) != (y))))
#define KPL_NAN_LAST(x, y, less) (!KPL_IS_NAN(KPL_AS_READ(x)) & (KPL_IS_NAN(KPL_AS_READ(y)) | (less)))

// The engine redefines KPL_STRUCTS as a row for each struct that the kernel binds, and writes their functions.
#define KPL_STRUCTS(row, a, b)
#ifdef __cplusplus
template <class T> KPL_INLINE bool kpl_algo_is_nan(const T &) { return false; }
KPL_INLINE bool kpl_algo_is_nan(float x) { return x != x; }
KPL_INLINE bool kpl_algo_is_nan(double x) { return x != x; }
template <class T, class U> KPL_INLINE bool kpl_algo_same(const T &x, const U &y) { return x == y; }
template <class T, class U> KPL_INLINE void kpl_algo_construct(T &to, U from) { to = from; }
#define KPL_DECLARE_STRUCT(T)                                                            \
  KPL_INLINE bool kpl_algo_same(const T &x, const T &y) { return kpl_same_##T(&x, &y); } \
  KPL_INLINE void kpl_algo_construct(T &to, T from) { kpl_construct_##T(&to, from); }
#define KPL_IS_NAN(x) kpl_algo_is_nan(x)
#define KPL_SAME(x, y) kpl_algo_same(x, y)
#define KPL_CONSTRUCT(to, from) kpl_algo_construct(to, from)
#else
// Every branch of a _Generic must compile, whichever is chosen. Structs go by their tags, which no argument hides.
#define KPL_DECLARE_STRUCT(T)
#define KPL_ONLY(T, x) _Generic(x, T : x, default : (T){0})
#define KPL_ZERO_ROW(T, x, y) struct T : 0,
#define KPL_SAME_ROW(T, x, y) struct T : kpl_same_##T((const struct T *)&(x), (const struct T *)&(y)),
#define KPL_CONSTRUCT_ROW(T, to, from) struct T : kpl_construct_##T((struct T *)&(to), KPL_ONLY(struct T, from)),
#define KPL_NUMBER(x) _Generic(x, KPL_STRUCTS(KPL_ZERO_ROW, x, x) default : x)
#define KPL_IS_NAN(x) (KPL_ONLY(float, x) != KPL_ONLY(float, x) || KPL_ONLY(double, x) != KPL_ONLY(double, x))
#define KPL_SAME(x, y) _Generic(1 ? (x) : (y), KPL_STRUCTS(KPL_SAME_ROW, x, y) default : KPL_NUMBER(x) == KPL_NUMBER(y))
#define KPL_CONSTRUCT(to, from) _Generic(to, KPL_STRUCTS(KPL_CONSTRUCT_ROW, to, from) default : (void)((to) = (from)))
#endif

// ---- Who runs it ----

// Of a member's vector lanes, only the one that LEADS writes.
#define KPL_ONE_RANK 0
#define KPL_ONE_SIZE 1
#define KPL_ONE_LEADS true
#define KPL_ONE_SYNC() ((void)0)
#define KPL_ONE_SUM(x) (x)
#define KPL_ONE_MIN(x) (x)
#define KPL_ONE_SCAN(x) 0
#define KPL_ONE_FOLD(x, a, b, ...) (x)

#ifdef KPL_MEMBER
#define KPL_MANY_RANK KPL_MEMBER
#else
#define KPL_MANY_RANK                                                                \
  KPL_EXPRESSION_BEGIN static_assert(false, "a team algorithm needs a team policy"); \
  KPL_EXPRESSION_END(0)
#endif
#define KPL_MANY_SIZE KPL_TEAM_SIZE
#define KPL_MANY_LEADS (KPL_VECTOR_LANE == 0)
#define KPL_MANY_SYNC() kpl_team_barrier()
#define KPL_MANY_SUM(x) kpl_team_sum(x)
#define KPL_MANY_MIN(x) kpl_team_min(x)
#define KPL_MANY_SCAN(x) kpl_team_scan(x)
#define KPL_MANY_FOLD(x, a, b, ...) kpl_team_fold(x, a, b, (__VA_ARGS__))

// ---- Arguments ----

// NAME_n(L, ...) for n arguments, which is how some come to be optional. With a wrong n, a compiler should miss NAME_n,
// and not L.
enum { KPL_ONE, KPL_MANY };
#define KPL_BY_COUNT(NAME, L, ...) KPL_PICK(NAME, __VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(L, __VA_ARGS__)
#define KPL_PICK(NAME, a, b, c, d, e, f, g, h, i, n, ...) NAME##_##n

// An algorithm evaluates each argument once, into kpl_a and kpl_b (spans), kpl_u and kpl_v (values), and kpl_n.
// A rank-1 view can stand for a span, and then counts from 0 too.
#define KPL_SPAN(a) kpl_slice(a, KPL_ALL)
#define KPL_WITH(a)                                    \
  KPL_EXPRESSION_BEGIN const auto kpl_a = KPL_SPAN(a); \
  int64_t kpl_n = kpl_len(kpl_a);
#define KPL_WITH2(a, b) KPL_WITH(a) const auto kpl_b = KPL_SPAN(b);
#define KPL_GET(span, j) KPL_SEEN(kpl_at(span, j))
#define KPL_PUT(span, j, ...) KPL_ASSIGNED(1, kpl_at(span, j), (__VA_ARGS__))
#define KPL_A(j) KPL_GET(kpl_a, j)
#define KPL_B(j) KPL_GET(kpl_b, j)
#define KPL_SWAP(a, p, b, q)              \
  {                                       \
    const auto kpl_spare = KPL_GET(a, p); \
    KPL_PUT(a, p, KPL_GET(b, q));         \
    KPL_PUT(b, q, kpl_spare);             \
  }

// The user's expression, with its names standing for these values.
#define KPL_OF(x, value, ...)                             \
  KPL_EXPRESSION_BEGIN const auto x = KPL_AS_READ(value); \
  KPL_EXPRESSION_END((__VA_ARGS__))
#define KPL_OF2(x, first, y, second, ...) KPL_OF(x, first, KPL_OF(y, second, __VA_ARGS__))

// The defaults, to stand where a user's names and expression would.
#define KPL_EQUALITY kpl_x, kpl_y, KPL_SAME(kpl_x, kpl_y)
#define KPL_ASCENDING kpl_x, kpl_y, KPL_LESS(kpl_x, kpl_y)
#define KPL_OPERATOR(op) kpl_x, kpl_y, kpl_x op kpl_y

// The result of minmax_element and partition_copy.
typedef struct kpl_pair {
  int64_t first, second;
} kpl_pair;

// ---- Loops, over kpl_j ----

#define KPL_MINE(L, n) for (int64_t kpl_j = L##_RANK; kpl_j < (n); kpl_j += L##_SIZE)

// The first kpl_j below n that passes the test, or else n.
#define KPL_FIRST(L, n, ...)                                 \
  KPL_EXPRESSION_BEGIN int64_t kpl_found = n;                \
  KPL_MINE(L, kpl_found) if (__VA_ARGS__) kpl_found = kpl_j; \
  KPL_EXPRESSION_END(L##_MIN(kpl_found))

// Runs the statements with kpl_loaded as each of this member's elements of kpl_a in [lo, hi). A GPU's thread keeps
// several loads in flight.
#define KPL_LOADS(L) (KPL_ON_GPU && L##_SIZE > 1 && sizeof(kpl_typeof(kpl_a)) <= 8 ? 8 : 1)
#define KPL_READ(L, lo, hi, ...)                                                                            \
  for (int64_t kpl_from = lo + L##_RANK; kpl_from < hi; kpl_from += KPL_LOADS(L) * L##_SIZE) {              \
    const int kpl_left = KPL_LOADS(L) > 1 && hi - kpl_from < 8 * L##_SIZE ? (int)(hi - kpl_from) : INT_MAX; \
    kpl_typeof(kpl_a) kpl_batch[KPL_LOADS(L)];                                                              \
    KPL_UNROLL                                                                                              \
    for (int kpl_k = 0; kpl_k < KPL_LOADS(L); kpl_k++) {                                                    \
      if (kpl_k * L##_SIZE < kpl_left) kpl_batch[kpl_k] = KPL_A(kpl_from + kpl_k * L##_SIZE);               \
    }                                                                                                       \
    KPL_UNROLL                                                                                              \
    for (int kpl_k = 0; kpl_k < KPL_LOADS(L); kpl_k++) {                                                    \
      if (kpl_k * L##_SIZE >= kpl_left) continue;                                                           \
      const int64_t kpl_j = kpl_from + kpl_k * L##_SIZE;                                                    \
      const auto kpl_loaded = kpl_batch[kpl_k];                                                             \
      __VA_ARGS__;                                                                                          \
    }                                                                                                       \
  }

// Runs the statements for each kpl_j below n, in any order. The first barrier lets every member evaluate its arguments.
#define KPL_WRITE(L, n, ...)                                                    \
  L##_SYNC();                                                                   \
  for (int64_t kpl_j = L##_RANK; L##_LEADS && kpl_j < (n); kpl_j += L##_SIZE) { \
    __VA_ARGS__;                                                                \
  }                                                                             \
  L##_SYNC();

// Sets out[offset + kpl_j] to the value for each kpl_j below n, as if in order, so the output may overlap what the
// value reads.
#define KPL_ASSIGN(L, out, offset, n, backward, ...)                                      \
  for (int64_t kpl_done = 0; kpl_done < (n); kpl_done += L##_SIZE) {                      \
    const int64_t kpl_j = (backward) ? (n)-1 - kpl_done - L##_RANK : kpl_done + L##_RANK; \
    const bool kpl_active = (L##_SIZE == 1 || kpl_done + L##_RANK < (n)) && L##_LEADS;    \
    kpl_typeof(out) kpl_value;                                                            \
    if (kpl_active) kpl_value = (__VA_ARGS__);                                            \
    L##_SYNC();                                                                           \
    if (kpl_active) KPL_PUT(out, (offset) + kpl_j, kpl_value);                            \
  }                                                                                       \
  L##_SYNC();
