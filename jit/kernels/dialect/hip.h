// What hiprtc spells its own way. A group is 32 lanes: all of a narrow wavefront, or half of a wide one.

#ifdef __clang__
#pragma clang force_cuda_host_device begin
#define KPL_END_OF_SOURCE _Pragma("clang force_cuda_host_device end")
#endif

#define typeof __typeof__

#define KPL_SHUFFLE_WORD(word, lane, width) __shfl(word, lane, width)
#define KPL_FOLLOW_EARLIER(plan)
#define kpl_fetch_early(address, is_wanted) (void)0
#define KPL_BLOCKS_START_IN_ORDER 0
#define kpl_ballot(vote) ((unsigned)(__ballot(vote) >> (__lane_id() & 32)))
#define kpl_group_sync()                                                                   \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(), \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"))
#define KPL_INFINITY __builtin_huge_valf()
#define KPL_NAN __builtin_nanf("")
#define kpl_pause() __builtin_amdgcn_s_sleep(1)
#define KPL_EXIT_THREAD() __builtin_amdgcn_endpgm()

// hiprtc's sqrtf is not correctly rounded. Rounding the root of a double is.
#ifdef KPL_APPROXIMATE
#define KPL_SQRT(x) KPL_MATH1(sqrt, x)
#else
template <class T> static inline T kpl_exact_sqrt(T x) { return (T)::sqrt((double)x); }
#define KPL_SQRT(x) kpl_exact_sqrt(kpl_real(x))
#endif

#define KPL_FETCH(name, word, x) __atomic_fetch_##name(word, x, __ATOMIC_RELAXED)
#define KPL_EXCHANGE(word, x) __atomic_exchange_n(word, x, __ATOMIC_RELAXED)
#define KPL_SWAP_IF(word, expected, x) __sync_val_compare_and_swap(word, expected, x)
