// Atomic additions to a GPU block's shared memory.
// needs: builtins/atomics.h

#if KPL_ON_GPU
template <class T> constexpr bool kpl_is_wide_integer = false;
template <> constexpr bool kpl_is_wide_integer<int64_t> = true;
template <> constexpr bool kpl_is_wide_integer<uint64_t> = true;

// Shared memory adds only 32-bit integers in one step. So a wider one goes a half at a time, with the carry.
template <class T> KPL_INLINE void kpl_add_in_block(T *place, KPL_TYPEOF(*place) x) {
  if constexpr (kpl_is_wide_integer<T>) {
    const unsigned low = (unsigned)x, before = KPL_FETCH(add, (unsigned *)place, low);
    const unsigned high = (unsigned)((uint64_t)x >> 32) + (before + low < low);
    if (high) KPL_FETCH(add, (unsigned *)place + 1, high);
  } else {
    kpl_atomic_add(place, x);
  }
}
template <class T> KPL_INLINE void kpl_sub_in_block(T *place, KPL_TYPEOF(*place) x) { kpl_add_in_block(place, -x); }
#define KPL_SCATTER_IN_BLOCK(place, operation, x) kpl_##operation##_in_block(place, x)
#endif
