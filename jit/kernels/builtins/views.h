// Views as values: the structs that stand for them, and what can be asked of those.

// `kpl_data` is where index 0 of every dimension would be. `kpl_kin` is never set: it names the types of slices.
#define KPL_DECLARE_REF(element, T, rank)                        \
  typedef struct kpl_ref##rank##_##element {                     \
    T *kpl_data;                                                 \
    int64_t kpl_stride[rank], kpl_extent[rank], kpl_begin[rank]; \
    int kpl_id;                                                  \
    struct kpl_refs_##element *kpl_kin;                          \
  } kpl_ref##rank##_##element;

#define KPL_DECLARE_KIN(e)      \
  struct kpl_refs_##e {         \
    struct kpl_ref1_##e *kpl_1; \
    struct kpl_ref2_##e *kpl_2; \
    struct kpl_ref3_##e *kpl_3; \
    struct kpl_ref4_##e *kpl_4; \
    struct kpl_ref5_##e *kpl_5; \
    struct kpl_ref6_##e *kpl_6; \
    struct kpl_ref7_##e *kpl_7; \
    struct kpl_ref8_##e *kpl_8; \
  };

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

// This has no loop, since one in the test of the user's loop would keep that from being unrolled.
#define KPL_SIDE(d) (d < KPL_RANK_OF(kpl_r) ? kpl_r.kpl_extent[d < KPL_RANK_OF(kpl_r) ? d : 0] : 1)
#define kpl_size(v)                                                                                                    \
  KPL_EXPRESSION_BEGIN                                                                                                 \
  const auto kpl_r = (v);                                                                                              \
  KPL_EXPRESSION_END(KPL_SIDE(0) * KPL_SIDE(1) * KPL_SIDE(2) * KPL_SIDE(3) * KPL_SIDE(4) * KPL_SIDE(5) * KPL_SIDE(6) * \
                     KPL_SIDE(7))

#if !KPL_CHECKED
#define KPL_FACT(facts, d) (+facts[d])
#define kpl_assert(condition) ((void)(0 && (condition)))
#endif
// Built-ins reach elements through these, which checks/watching.h may define instead.
#if !KPL_WATCHES
#define KPL_SEEN(place) place
#define KPL_OVERWRITTEN(place) place
#define KPL_ASSIGNED(is_element, place, value) place = value
#endif
#if !KPL_CHECKED && (KPL_ON_GPU || !KPL_LEAVES)
#define KPL_BEGIN_CHECKS(p)
#endif
#if !KPL_CHECKED && !KPL_LEAVES
#define KPL_GIVES_UP(p) false
#endif
#if !KPL_LEAVES || !KPL_ON_GPU
#define KPL_BEGIN_BLOCK(p)
#define KPL_FOLLOW_LEAVERS() ((void)0)
#endif
