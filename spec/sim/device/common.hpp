// The part of the kernel language that CUDA and HIP share, written for a host C++ compiler. It includes no standard
// header, because parsing one would take longer than compiling the kernel.

// Clang's lightest optimisation may copy a call, which would split one meeting place of a wavefront into two.
#ifdef __clang__
#pragma clang optimize off
#endif

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef sim_index uint3, dim3;

#define __SIM_EXPORT extern "C" __attribute__((__visibility__("default")))
#define __SIM_INLINE inline __attribute__((always_inline))

__SIM_EXPORT sim_port __sim_port;
sim_port __sim_port;

static const uint3 &threadIdx = __sim_port.thread, &blockIdx = __sim_port.block;
static const dim3 &blockDim = __sim_port.block_size, &gridDim = __sim_port.grid_size;
constexpr int warpSize = __SIM_WIDTH;

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ __inline__
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// Thread-local storage gathers every shared variable, even a template's, in one segment that the simulator swaps
// between blocks. This pointer is the only one with an initial value, so it comes first in that segment.
#define __shared__ thread_local
#define kpl_shared (*__sim_dynamic_shared)
thread_local char (*__sim_dynamic_shared)[] __attribute__((aligned(16), section(".tdata"))) = nullptr;

namespace __sim {

struct bound {
  const void *kernel;
  unsigned threads;
};
static bound bounds[64];
static unsigned bound_count;

inline int add_bound(const void *kernel, unsigned threads, unsigned = 0, unsigned = 0) {
  if (bound_count < 64) bounds[bound_count++] = {kernel, threads};
  return 0;
}

inline unsigned bound_of(const void *kernel) {
  for (unsigned i = 0; i < bound_count; i++)
    if (bounds[i].kernel == kernel) return bounds[i].threads;
  return 0;
}

inline void **shared() { return (void **)&__sim_dynamic_shared; }

template <class T> constexpr bool is_pointer = false;
template <class T> constexpr bool is_pointer<T *> = true;

template <auto Kernel, class... Parameters> struct entry {
  // A braced list is the one kind of argument list that is evaluated in order.
  __SIM_INLINE entry(Parameters &...values) { Kernel(values...); }
  static void call(void **next) { entry{*(Parameters *)*next++...}; }
};

template <auto Kernel, class... Parameters> sim_kernel describe(void (*)(Parameters...)) {
  return {entry<Kernel, Parameters...>::call,
          shared,
          bound_of((const void *)Kernel),
          sizeof...(Parameters),
          {sizeof(Parameters)...},
          {is_pointer<Parameters>...}};
}

// The lanes of one `width`-sized group, and the lane that each kind of shuffle reads.
__SIM_INLINE unsigned first_lane(int width) { return __sim_port.lane & -width; }
__SIM_INLINE unsigned long long group(int width) { return ~0ull >> (64 - width) << first_lane(width); }
inline unsigned lane_at(int lane, int width) { return first_lane(width) + (lane & (width - 1)); }
inline unsigned lane_up(unsigned by, int width) {
  return __sim_port.lane - first_lane(width) < by ? __sim_port.lane : __sim_port.lane - by;
}
inline unsigned lane_down(unsigned by, int width) {
  return __sim_port.lane + by >= first_lane(width) + width ? __sim_port.lane : __sim_port.lane + by;
}
inline unsigned lane_xor(int bits, int width) {
  return (__sim_port.lane ^ bits) >= first_lane(width) + width ? __sim_port.lane : __sim_port.lane ^ bits;
}

// Overloads, not a template, so that a type which the vendors cannot shuffle is refused and a narrow one is promoted.
int word(int);
unsigned word(unsigned);
long word(long);
unsigned long word(unsigned long);
long long word(long long);
unsigned long long word(unsigned long long);
float word(float);
double word(double);

template <class T> __SIM_INLINE unsigned long long bits_of(T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T> auto shuffle(unsigned long long mask, T given, unsigned source) {
  decltype(word(given)) value = given;
  const unsigned long long bits = __sim_port.meet(SIM_SHUFFLE, mask, bits_of(value), source);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

} // namespace __sim

// The macro cannot see the kernel's name. So it ends the declaration that it interrupts and starts another, in a
// section of its own, whose first address the linker names.
#define __launch_bounds__(...) __SIM_BOUNDS(__COUNTER__, __VA_ARGS__)
#define __SIM_BOUNDS(id, ...) __SIM_NUMBERED_BOUNDS(id, __VA_ARGS__)
#define __SIM_NUMBERED_BOUNDS(id, ...)                                                          \
  __sim_unused_##id();                                                                          \
  extern "C" __attribute__((__visibility__("hidden"))) const char __start_sim_kernel_##id[];    \
  static const int __sim_bound_##id = ::__sim::add_bound(__start_sim_kernel_##id, __VA_ARGS__); \
  extern "C" __attribute__((section("sim_kernel_" #id))) void

#define __SIM_ENTRY(name)                            \
  __SIM_EXPORT const sim_kernel __sim_kernel_##name; \
  const sim_kernel __sim_kernel_##name = __sim::describe<kpl_device::name>(kpl_device::name);

__SIM_INLINE void __syncthreads() { __sim_port.barrier(0); }
__SIM_INLINE int __syncthreads_count(int vote) { return __sim_port.barrier(vote); }
__SIM_INLINE int __syncthreads_or(int vote) { return __sim_port.barrier(vote) != 0; }
__SIM_INLINE int __syncthreads_and(int vote) { return __sim_port.barrier(!vote) == 0; }

// A fence stands between two stores whose order matters, which is the best place to let other blocks look.
__SIM_INLINE void __threadfence() { __sim_port.pause(0); }
__SIM_INLINE void __threadfence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST), __threadfence(); }
__SIM_INLINE void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

// Threads switch only at calls to the port, so a plain update is atomic.
#define __SIM_ATOMIC(name, T, result)  \
  inline T name(T *address, T value) { \
    const T old = *address;            \
    *address = result;                 \
    return old;                        \
  }
__SIM_ATOMIC(atomicAdd, float, old + value)
__SIM_ATOMIC(atomicAdd, double, old + value)

extern "C" int printf(const char *, ...);
extern "C" void *memcpy(void *, const void *, size_t) noexcept;
extern "C" void *memset(void *, int, size_t) noexcept;
