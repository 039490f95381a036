// The names that only NVRTC predefines: warp functions that take a mask, and CUDA's overloads of the atomics.

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define KPL_NO_PTX 1 // it runs C++ alone
#define __CUDACC_VER_MAJOR__ 13

template <class T> auto __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
  return __sim::shuffle(mask, value, __sim::lane_at(lane, width));
}
template <class T> auto __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  return __sim::shuffle(mask, value, __sim::lane_up(by, width));
}
template <class T> auto __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  return __sim::shuffle(mask, value, __sim::lane_down(by, width));
}
template <class T> auto __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  return __sim::shuffle(mask, value, __sim::lane_xor(bits, width));
}
template <class T> unsigned __match_any_sync(unsigned mask, T value) {
  return __sim_port.meet(SIM_MATCH, mask, __sim::bits_of<decltype(__sim::word(value))>(value), 0);
}
inline unsigned __ballot_sync(unsigned mask, int vote) { return __sim_port.meet(SIM_BALLOT, mask, vote != 0, 0); }
inline unsigned __activemask() { return __sim_port.meet(SIM_ACTIVE, ~0u, 1, 0); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __syncwarp(unsigned mask = ~0u) { __sim_port.meet(SIM_CONVERGE, mask, 0, 0); }
inline void __nanosleep(unsigned) { __sim_port.pause(1); }
inline void __trap() { __builtin_trap(); }

#define __SIM_SWAP_IF(T)                                \
  inline T atomicCAS(T *address, T expected, T value) { \
    const T old = *address;                             \
    if (old == expected) *address = value;              \
    return old;                                         \
  }
#define __SIM_SIGNED_ATOMICS(T)               \
  __SIM_ATOMIC(atomicMin, T, min(old, value)) \
  __SIM_ATOMIC(atomicMax, T, max(old, value)) \
  __SIM_ATOMIC(atomicAnd, T, (old & value))   \
  __SIM_ATOMIC(atomicOr, T, (old | value))    \
  __SIM_ATOMIC(atomicXor, T, (old ^ value))
#define __SIM_ALL_ATOMICS(T)                                       \
  __SIM_SIGNED_ATOMICS(T)                                          \
  __SIM_ATOMIC(atomicAdd, T, (T)((unsigned long long)old + value)) \
  __SIM_ATOMIC(atomicExch, T, value)                               \
  __SIM_SWAP_IF(T)

// clang-format off
__SIM_ALL_ATOMICS(int) __SIM_ALL_ATOMICS(unsigned) __SIM_ALL_ATOMICS(unsigned long long)
__SIM_SIGNED_ATOMICS(long long) __SIM_SWAP_IF(unsigned short) __SIM_ATOMIC(atomicExch, float, value)

// kpl's one instruction of PTX ends a thread.
#define asm(instruction) __sim_port.exit()
