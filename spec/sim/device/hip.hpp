// The names that only hiprtc predefines: wavefront functions that take no mask, and the AMD built-ins.

#define __HIP__ 1
#define __HIPCC__ 1
#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __AMDGCN__ 1
#define __AMDGCN_WAVEFRONT_SIZE __SIM_WIDTH
#define __AMDGCN_WAVEFRONT_SIZE__ __SIM_WIDTH

typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

template <class T> auto __shfl(T value, int lane, int width = warpSize) {
  return __sim::shuffle(__sim::group(width), value, __sim::lane_at(lane, width));
}
template <class T> auto __shfl_up(T value, unsigned by, int width = warpSize) {
  return __sim::shuffle(__sim::group(width), value, __sim::lane_up(by, width));
}
template <class T> auto __shfl_down(T value, unsigned by, int width = warpSize) {
  return __sim::shuffle(__sim::group(width), value, __sim::lane_down(by, width));
}
template <class T> auto __shfl_xor(T value, int bits, int width = warpSize) {
  return __sim::shuffle(__sim::group(width), value, __sim::lane_xor(bits, width));
}
inline unsigned long long __ballot(int vote) { return __sim_port.meet(SIM_BALLOT, ~0ull, vote != 0, 0); }
inline int __any(int vote) { return __ballot(vote) != 0; }
inline int __all(int vote) { return __ballot(!vote) == 0; }
inline unsigned __lane_id() { return __sim_port.lane; }

inline void __builtin_amdgcn_wave_barrier() { __sim_port.meet(SIM_CONVERGE, ~0ull, 0, 0); }
inline void __builtin_amdgcn_s_sleep(int) { __sim_port.pause(1); }
inline void __builtin_amdgcn_fence(int, const char *scope) {
  // The scopes "wavefront" and "workgroup" order nothing that another block could see.
  if (scope[0] != 'w') __threadfence();
}
inline void __builtin_amdgcn_endpgm() { __sim_port.exit(); }
