// Views as values: the structs that stand for them, and what can be asked of those.

// `kpl_data` is where index 0 of every dimension would be. `kpl_line` is never set: it names the type of a slice.
#define KPL_DECLARE_REF(name, line, T, rank)                     \
  typedef struct name {                                          \
    T *kpl_data;                                                 \
    int64_t kpl_stride[rank], kpl_extent[rank], kpl_begin[rank]; \
    int kpl_id;                                                  \
    struct line *kpl_line;                                       \
  } name;

#define KPL_RANK_OF(r) ((int)(sizeof(r).kpl_extent / sizeof(int64_t)))

#define kpl_ref(v) (v)
#define kpl_typeof(v) KPL_TYPEOF(*(v).kpl_data)
#define kpl_extent(v, d) KPL_FACT((v).kpl_extent, KPL_INDEX(d))
#define kpl_begin(v, d) KPL_FACT((v).kpl_begin, KPL_INDEX(d))
#define kpl_len(span) (+(span).kpl_extent[0])

#define kpl_end(v, d)                 \
  KPL_EXPRESSION_BEGIN                \
  const auto kpl_r = (v);             \
  const int64_t kpl_d = KPL_INDEX(d); \
  KPL_EXPRESSION_END(kpl_begin(kpl_r, kpl_d) + kpl_extent(kpl_r, kpl_d))

#define kpl_size(v)                                                                                \
  KPL_EXPRESSION_BEGIN                                                                             \
  const auto kpl_r = (v);                                                                          \
  int64_t kpl_product = 1;                                                                         \
  for (int kpl_d = 0; kpl_d < KPL_RANK_OF(kpl_r); kpl_d++) kpl_product *= kpl_r.kpl_extent[kpl_d]; \
  KPL_EXPRESSION_END(kpl_product)

#if !KPL_CHECKED
#define KPL_FACT(facts, d) (+facts[d])
#define kpl_assert(condition) ((void)(0 && (condition)))
#define KPL_BEGIN_CHECKS(p)
#define KPL_GIVES_UP(p) false
#endif
