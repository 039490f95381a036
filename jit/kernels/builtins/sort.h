// The order of numbers, as unsigned integers. A key comes as its bits; the kernel binds kpl_signed and kpl_floating.
// provides: kpl_sort_key kpl_sort_digit kpl_sort_last_key

// Bits whose unsigned order is the key's. Both zeros are equal, and so are all NaNs, which come last.
#define KPL_DEFINE_SORT_KEY(name, T, infinity)                                               \
  KPL_INLINE T name(T bits, int bytes, bool is_signed, bool is_floating) {                   \
    const T sign = (T)1 << (8 * bytes - 1), magnitude = bits & (sign - 1);                   \
    if (!is_floating) return is_signed ? bits ^ sign : bits;                                 \
    return magnitude > infinity ? ~(T)0 : bits & sign ? sign - magnitude : sign + magnitude; \
  }
KPL_DEFINE_SORT_KEY(kpl_sort_key32, uint32_t, (bytes == 2 ? 0x7c00u : 0x7f800000u))
KPL_DEFINE_SORT_KEY(kpl_sort_key64, uint64_t, 0x7ff0000000000000u)

#define KPL_WIDE_KEY(key) kpl_sort_key64(key, 8, kpl_signed, kpl_floating)
#define KPL_NARROW_KEY(key) kpl_sort_key32(key, sizeof(key) < 4 ? sizeof(key) : 4, kpl_signed, kpl_floating)
#define kpl_sort_key(key) (sizeof(key) == 8 ? KPL_WIDE_KEY(key) : KPL_NARROW_KEY(key))
#define kpl_sort_digit(key, shift) \
  ((sizeof(key) == 8 ? (uint32_t)(KPL_WIDE_KEY(key) >> (shift)) : KPL_NARROW_KEY(key) >> (shift)) & 255)

// A key of type T whose digits are all 255.
#define kpl_sort_last_key(T) ((T)((T) ~(T)0 >> (kpl_signed || kpl_floating)))
