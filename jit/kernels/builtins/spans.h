// Elements, slices and subspans of refs and spans. In checked mode, a view's own accessor comes here too.
// provides: kpl_at kpl_slice kpl_subspan KPL_ALL

#define KPL_ALL ((struct kpl_all *)0)
struct kpl_all;

#if !KPL_CHECKED
#define KPL_INSIDE(r, index, skipped, file, line) true
#define KPL_SPAN_FITS(r, lo, hi, file, line) true
#define KPL_SINK 0
#endif

// `skipped` is a mask of dimensions, here and in checked.h.
KPL_INLINE int64_t kpl_offset(int rank, const int64_t *stride, const int64_t *index, int skipped) {
  int64_t offset = 0;
  KPL_UNROLL
  for (int d = 0; d < rank; d++) offset += skipped >> d & 1 ? 0 : index[d] * stride[d];
  return offset;
}

#define KPL_ELEMENT(r, index, file, line)                                                                \
  (KPL_INSIDE(r, index, 0, file, line) ? r.kpl_data + kpl_offset(KPL_RANK_OF(r), r.kpl_stride, index, 0) \
                                       : (KPL_TYPEOF(r.kpl_data))KPL_SINK)

// Sets `part` to the dimensions of `r` that are in the mask `kept`, at `index` in the others. After a fault it is
// empty.
#define KPL_CUT(part, r, index, kept, file, line)                                     \
  const bool kpl_is_inside = KPL_INSIDE(r, index, kept, file, line);                  \
  part.kpl_data = r.kpl_data + kpl_offset(KPL_RANK_OF(r), r.kpl_stride, index, kept); \
  part.kpl_id = r.kpl_id < 0 ? r.kpl_id : ~r.kpl_id;                                  \
  part.kpl_kin = 0;                                                                   \
  KPL_UNROLL                                                                          \
  for (int kpl_d = 0, kpl_to = 0; kpl_d < KPL_RANK_OF(r); kpl_d++) {                  \
    if (!(kept >> kpl_d & 1)) continue;                                               \
    part.kpl_data += r.kpl_begin[kpl_d] * r.kpl_stride[kpl_d];                        \
    part.kpl_stride[kpl_to] = r.kpl_stride[kpl_d];                                    \
    part.kpl_extent[kpl_to] = kpl_is_inside ? r.kpl_extent[kpl_d] : 0;                \
    part.kpl_begin[kpl_to++] = 0;                                                     \
  }

#define KPL_NARROW_SPAN(r, lo, hi, file, line)                          \
  static_assert(KPL_RANK_OF(r) == 1, "kpl_subspan needs a span");       \
  r.kpl_extent[0] = KPL_SPAN_FITS(r, lo, hi, file, line) ? hi - lo : 0; \
  r.kpl_data += lo * r.kpl_stride[0];                                   \
  r.kpl_begin[0] = 0;                                                   \
  r.kpl_id = r.kpl_id < 0 ? r.kpl_id : ~r.kpl_id

#define KPL_ARITY_WORDS "the number of indices must be the rank"
#define KPL_SLICE_WORDS "kpl_slice needs at least one KPL_ALL"

#if KPL_ON_GPU
// Templates, since a lambda could not stand inside sizeof or kpl_typeof.
template <class R, class... I> KPL_INLINE auto &kpl_element(const char *file, int line, const R &r, I... indices) {
  static_assert(sizeof...(I) == KPL_RANK_OF(r), KPL_ARITY_WORDS);
  const int64_t index[] = {KPL_INDEX(indices)...};
  return *KPL_ELEMENT(r, index, file, line);
}

template <class T> constexpr int kpl_is_all = 0;
template <> constexpr int kpl_is_all<kpl_all *> = 1;

template <int rank, class Kin> KPL_INLINE auto kpl_kin_of_rank(const Kin *kin) {
#define KPL_IF_RANK(n) \
  if constexpr (rank == n) return kin->kpl_##n;
  // clang-format off
  KPL_IF_RANK(1) KPL_IF_RANK(2) KPL_IF_RANK(3) KPL_IF_RANK(4) KPL_IF_RANK(5) KPL_IF_RANK(6) KPL_IF_RANK(7) KPL_IF_RANK(8)
  // clang-format on
}

template <class R, class... I> KPL_INLINE auto kpl_slice_of(const char *file, int line, const R &r, I... picks) {
  constexpr int rank = (kpl_is_all<I> + ...);
  static_assert(sizeof...(I) == KPL_RANK_OF(r), KPL_ARITY_WORDS);
  static_assert(rank > 0, KPL_SLICE_WORDS);
  const int64_t index[] = {KPL_INDEX(picks)...};
  int kept = 0, d = 0;
  ((kept |= kpl_is_all<I> << d++), ...);
  KPL_TYPEOF(*kpl_kin_of_rank < rank ? rank : 1 > (r.kpl_kin)) part;
  KPL_CUT(part, r, index, kept, file, line)
  return part;
}

template <class R> KPL_INLINE R kpl_part_of(const char *file, int line, R r, int64_t lo, int64_t hi) {
  KPL_NARROW_SPAN(r, lo, hi, file, line);
  return r;
}

#define kpl_at(r, ...) kpl_element(__FILE__, __LINE__, r, __VA_ARGS__)
#define kpl_slice(r, ...) kpl_slice_of(__FILE__, __LINE__, r, __VA_ARGS__)
#define kpl_subspan(r, lo, hi) kpl_part_of(__FILE__, __LINE__, r, KPL_INDEX(lo), KPL_INDEX(hi))

#else
// KPL_MAP(f, a, b) is f(a, 0) f(b, 1), for up to 8 arguments.
#define KPL_MAP(f, ...) \
  KPL_NINTH(__VA_ARGS__, KPL_8, KPL_7, KPL_6, KPL_5, KPL_4, KPL_3, KPL_2, KPL_1, )(f, 0, __VA_ARGS__)
#define KPL_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define KPL_1(f, n, x) f(x, n)
#define KPL_2(f, n, x, ...) f(x, n) KPL_1(f, n + 1, __VA_ARGS__)
#define KPL_3(f, n, x, ...) f(x, n) KPL_2(f, n + 1, __VA_ARGS__)
#define KPL_4(f, n, x, ...) f(x, n) KPL_3(f, n + 1, __VA_ARGS__)
#define KPL_5(f, n, x, ...) f(x, n) KPL_4(f, n + 1, __VA_ARGS__)
#define KPL_6(f, n, x, ...) f(x, n) KPL_5(f, n + 1, __VA_ARGS__)
#define KPL_7(f, n, x, ...) f(x, n) KPL_6(f, n + 1, __VA_ARGS__)
#define KPL_8(f, n, x, ...) f(x, n) KPL_7(f, n + 1, __VA_ARGS__)
#define KPL_LIST_INDEX(x, n) KPL_INDEX(x),
#define KPL_COUNT_ALL(x, n) +_Generic((x), struct kpl_all * : 1, default : 0)
#define KPL_PLACE_ALL(x, n) +_Generic((x), struct kpl_all * : 1 << (n), default : 0)
#define KPL_KIN(r, n) char(*)[n] : r.kpl_kin->kpl_##n

#define KPL_TAKE_INDICES(r, ...)                                        \
  const auto kpl_r = (r);                                               \
  const int64_t kpl_indices[] = {KPL_MAP(KPL_LIST_INDEX, __VA_ARGS__)}; \
  static_assert(sizeof kpl_indices == sizeof kpl_r.kpl_extent, KPL_ARITY_WORDS)

#define kpl_at(r, ...)                                   \
  (*({                                                   \
    KPL_TAKE_INDICES(r, __VA_ARGS__);                    \
    KPL_ELEMENT(kpl_r, kpl_indices, __FILE__, __LINE__); \
  }))

#define kpl_slice(r, ...)                                                                                           \
  ({                                                                                                                \
    KPL_TAKE_INDICES(r, __VA_ARGS__);                                                                               \
    enum { kpl_rank = KPL_MAP(KPL_COUNT_ALL, __VA_ARGS__), kpl_kept = KPL_MAP(KPL_PLACE_ALL, __VA_ARGS__) };        \
    static_assert(kpl_rank > 0, KPL_SLICE_WORDS);                                                                   \
    __typeof__(*_Generic((char(*)[kpl_rank + !kpl_rank])0, KPL_KIN(kpl_r, 1), KPL_KIN(kpl_r, 2), KPL_KIN(kpl_r, 3), \
                         KPL_KIN(kpl_r, 4), KPL_KIN(kpl_r, 5), KPL_KIN(kpl_r, 6), KPL_KIN(kpl_r, 7),                \
                         KPL_KIN(kpl_r, 8))) kpl_cut;                                                               \
    KPL_CUT(kpl_cut, kpl_r, kpl_indices, kpl_kept, __FILE__, __LINE__)                                              \
    kpl_cut;                                                                                                        \
  })

#define kpl_subspan(r, lo, hi)                                            \
  ({                                                                      \
    auto kpl_r = (r);                                                     \
    const int64_t kpl_ends[] = {KPL_INDEX(lo), KPL_INDEX(hi)};            \
    KPL_NARROW_SPAN(kpl_r, kpl_ends[0], kpl_ends[1], __FILE__, __LINE__); \
    kpl_r;                                                                \
  })
#endif
