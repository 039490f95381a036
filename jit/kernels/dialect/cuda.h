// What NVRTC spells its own way. A group is a warp.

// Of an expression only: decltype takes no type.
template <class T> struct kpl_referent { typedef T kpl_type; };
template <class T> struct kpl_referent<T &> : kpl_referent<T> {};
template <class T> struct kpl_referent<T &&> : kpl_referent<T> {};
template <class T> using kpl_without_reference = typename kpl_referent<T>::kpl_type;
#define __typeof__(...) kpl_without_reference<decltype((__VA_ARGS__))>
#define typeof __typeof__

typedef unsigned kpl_mask;

// The lanes that run together with this one, in aligned runs of `width`. A block's last group may be short.
static __forceinline__ kpl_mask kpl_fellows(int width) {
  const bool is_short = KPL_THREADS % 32 && threadIdx.x >= KPL_THREADS / 32 * 32;
  if (width == 32) return is_short ? ~(~0u << KPL_THREADS % 32) : ~0u;
  return ~(~0u << width % 32) << (threadIdx.x & 31 & -width);
}

#define KPL_SHUFFLE_WORD(word, lane, width) __shfl_sync(kpl_fellows(width), word, lane, width)
// Some lanes that happen to be here with this one. They may shuffle among themselves, even under a condition.
#define kpl_lanes_here() __activemask()
#define KPL_BLOCKS_START_IN_ORDER 1
#define kpl_ballot(vote) __ballot_sync(kpl_fellows(32), vote)
#define kpl_group_sync() __syncwarp(kpl_fellows(32))
#define KPL_EXIT_THREAD() asm("exit;")
#define KPL_SQRT(x) KPL_MATH1(sqrt, x)

// Constant tables may hold these. An older NVRTC has no __builtin_bit_cast, but has a keyword for each.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define KPL_INFINITY __builtin_bit_cast(float, 0x7f800000)
#define KPL_NAN __builtin_bit_cast(float, 0x7fc00000)
#else
#define KPL_INFINITY __INFINITY__
#define KPL_NAN __NAN__
#endif

// A thread cannot sleep before sm_70, or add to a double in one instruction before sm_60.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define kpl_pause() __threadfence_block()
#else
#define kpl_pause() __nanosleep(200)
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define KPL_ADDS_REALS 0
#define KPL_ADD_REAL(address, x) (x)
#endif

// From sm_90 a kernel may start while the one before it still runs, and must wait for that before it touches memory.
// A compiler may lift read-only loads above the wait, but not out of what looks like a loop. A short kernel lets the
// next one start at once.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && !defined(KPL_NO_PTX)
#define KPL_FOLLOW_EARLIER(plan)                                                                                       \
  asm volatile("{ .reg .pred p; again: griddepcontrol.wait; setp.lt.s64 p, %0, 0; @p bra again; }" ::"l"((plan).count) \
               : "memory");                                                                                            \
  if ((plan).is_short) asm volatile("griddepcontrol.launch_dependents;")
#else
#define KPL_FOLLOW_EARLIER(plan)
#endif

static __forceinline__ void kpl_fetch_early(const void *address, bool is_wanted) {
#ifndef KPL_NO_PTX
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; @p prefetch.global.L2 [%0]; }" ::"l"(address),
               "r"((int)is_wanted));
#endif
}

#define KPL_FETCH(name, word, x) KPL_FETCH_##name(word, x)
#define KPL_FETCH_add atomicAdd
#define KPL_FETCH_and atomicAnd
#define KPL_FETCH_or atomicOr
#define KPL_FETCH_xor atomicXor
#define KPL_EXCHANGE atomicExch
#define KPL_SWAP_IF atomicCAS
