// A span over any array, by a pointer to its first element. The generator lists the types that have spans.
// provides: kpl_span
// needs: builtins/spans.h

#define KPL_LOCAL_SPAN(Span, T)                                         \
  KPL_INLINE Span KPL_SPAN_MAKER(Span)(const T *first, int64_t count) { \
    const Span span = {(T *)first, {1}, {count}, {0}, INT32_MIN, 0};    \
    return span;                                                        \
  }
#define KPL_SPAN_WORDS "kpl_span needs a pointer to numbers, or to a struct that kpl.struct made"

#if KPL_ON_GPU
#define KPL_SPAN_MAKER(Span) kpl_span_over
KPL_SPAN_TYPES(KPL_LOCAL_SPAN)
KPL_INLINE auto kpl_span_over(const char *first, int64_t count) { return kpl_span_over((const int8_t *)first, count); }
KPL_INLINE auto kpl_span_over(const long long *first, int64_t count) {
  return kpl_span_over((const int64_t *)first, count);
}
KPL_INLINE auto kpl_span_over(const unsigned long long *first, int64_t count) {
  return kpl_span_over((const uint64_t *)first, count);
}
template <class T> KPL_INLINE kpl_ref1_int8 kpl_span_over(const T *, int64_t) {
  static_assert(!sizeof(T), KPL_SPAN_WORDS);
  return {};
}
#define kpl_span(first, count) kpl_span_over(first, KPL_INDEX(count))

#else
#define KPL_SPAN_MAKER(Span) Span##_over
KPL_SPAN_TYPES(KPL_LOCAL_SPAN)
kpl_ref1_int8 kpl_no_span(const void *, int64_t) __attribute__((error(KPL_SPAN_WORDS)));
#define KPL_SPAN_CHOICE(Span, T) \
  T:                             \
  Span##_over,
// clang-format off
#define kpl_span(first, count)                                                                                  \
  _Generic(*(first), KPL_SPAN_TYPES(KPL_SPAN_CHOICE) char: kpl_ref1_int8_over, long long: kpl_ref1_int64_over,  \
           unsigned long long: kpl_ref1_uint64_over, default: kpl_no_span)((const void *)(first), KPL_INDEX(count))
// clang-format on
#endif
