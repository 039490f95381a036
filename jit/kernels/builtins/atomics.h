// Atomics on numbers of 8 to 64 bits, done on their bits. Each gives the old value.
// provides: kpl_atomic_*

#if KPL_ON_GPU
uint8_t kpl_word_like(char (*)[1]);
uint16_t kpl_word_like(char (*)[2]);
unsigned kpl_word_like(char (*)[4]);
unsigned long long kpl_word_like(char (*)[8]);
char kpl_word_like(...);
#define KPL_WORD(x) decltype(kpl_word_like((char(*)[sizeof x])0))

// A GPU has no atomics below 32 bits. This swaps the whole word around the number, and tries again if a neighbour has
// changed meanwhile.
template <class Bits, class Change> KPL_INLINE Bits kpl_change_in_word(Bits *address, Change change) {
  const unsigned offset = (uintptr_t)address % 4, shift = 8 * offset;
  unsigned *const word = (unsigned *)((char *)address - offset);
  for (unsigned seen = *(volatile unsigned *)word;;) {
    const Bits old = (Bits)(seen >> shift), flips = old ^ (Bits)change(old);
    const unsigned found = flips ? KPL_SWAP_IF(word, seen, seen ^ (unsigned)flips << shift) : seen;
    if (found == seen) return old;
    seen = found;
  }
}

#define KPL_DEFINE_STEP(name, whole_word, new_value)                                             \
  template <class Bits> KPL_INLINE Bits kpl_word_##name(Bits *word, Bits x, Bits expected = 0) { \
    if constexpr (sizeof x >= 4)                                                                 \
      return whole_word;                                                                         \
    else                                                                                         \
      return kpl_change_in_word(word, [=](Bits old) { return new_value; });                      \
  }
KPL_DEFINE_STEP(add, KPL_FETCH(add, word, x), old + x)
KPL_DEFINE_STEP(and, KPL_FETCH(and, word, x), old &x)
KPL_DEFINE_STEP(or, KPL_FETCH(or, word, x), old | x)
KPL_DEFINE_STEP(xor, KPL_FETCH(xor, word, x), old ^ x)
KPL_DEFINE_STEP(exchange, KPL_EXCHANGE(word, x), x)
KPL_DEFINE_STEP(swap_if, KPL_SWAP_IF(word, expected, x), old == expected ? x : old)
#define KPL_FETCH_BITS(name, word, x) kpl_word_##name(word, (kpl_bits)(x))
#define KPL_EXCHANGE_BITS(word, x) kpl_word_exchange(word, x)
#define KPL_SWAP_BITS_IF(word, expected, x) kpl_word_swap_if(word, x, expected)

#else
#define KPL_WORD(x)                                    \
  __typeof__(_Generic((char(*)[sizeof x])0, char(*)[1] \
                      : (uint8_t)0, char(*)[2]         \
                      : (uint16_t)0, char(*)[4] : 0u, default : 0ull))
#define KPL_FETCH_BITS KPL_FETCH
#define KPL_EXCHANGE_BITS KPL_EXCHANGE
#define KPL_SWAP_BITS_IF KPL_SWAP_IF
#endif

// `steps` sets kpl_old, from the operand kpl_x, whose bits are kpl_new.
#define KPL_ATOMIC(address, x, ...)                                                       \
  KPL_EXPRESSION_BEGIN                                                                    \
  auto kpl_address = (address);                                                           \
  typedef KPL_TYPEOF(*kpl_address) kpl_number;                                            \
  static_assert(8 % sizeof(kpl_number) == 0, "an atomic needs a number of 8 to 64 bits"); \
  const kpl_number kpl_x = (kpl_number)(x);                                               \
  typedef KPL_WORD(kpl_x) kpl_bits;                                                       \
  kpl_bits *const kpl_word = (kpl_bits *)kpl_address;                                     \
  kpl_bits kpl_old = 0, kpl_new = KPL_BIT_CAST(kpl_bits, kpl_x);                          \
  __VA_ARGS__;                                                                            \
  KPL_EXPRESSION_END(KPL_BIT_CAST(kpl_number, kpl_old))

// Stores `value`, an expression over kpl_seen, unless that would change nothing.
#define KPL_UPDATE(value)                                                                                   \
  for (kpl_bits kpl_found = *(volatile kpl_bits *)kpl_word;;) {                                             \
    kpl_old = kpl_found;                                                                                    \
    const kpl_number kpl_seen = KPL_BIT_CAST(kpl_number, kpl_old), kpl_next = value;                        \
    kpl_new = KPL_BIT_CAST(kpl_bits, kpl_next);                                                             \
    if (kpl_new == kpl_old || (kpl_found = KPL_SWAP_BITS_IF(kpl_word, kpl_old, kpl_new)) == kpl_old) break; \
  }

// The sum of two bools, or their difference, is not that of their bits.
#define KPL_IS_BOOL (sizeof kpl_x == 1 && (kpl_number)2 == (kpl_number)1)
#define KPL_ADD(sign)                                                                                                 \
  if (!KPL_IS_REAL(kpl_x) && !KPL_IS_BOOL) {                                                                          \
    kpl_old = KPL_FETCH_BITS(add, kpl_word, 0 sign kpl_new);                                                          \
  } else if (KPL_ADDS_REALS && sizeof kpl_x >= 4) {                                                                   \
    const kpl_number kpl_seen = sizeof kpl_x == 4 ? (kpl_number)KPL_ADD_REAL((float *)kpl_word, sign(float) kpl_x)    \
                                                  : (kpl_number)KPL_ADD_REAL((double *)kpl_word, sign(double) kpl_x); \
    kpl_old = KPL_BIT_CAST(kpl_bits, kpl_seen);                                                                       \
  } else                                                                                                              \
    KPL_UPDATE(kpl_seen sign kpl_x)

#define KPL_BITWISE(fetch)                                                 \
  static_assert(!KPL_IS_REAL(kpl_x), "a bitwise atomic needs an integer"); \
  kpl_old = fetch

// Integers wrap, as they do in an atomic sum.
#define KPL_PRODUCT(a, b) (KPL_IS_REAL(a) ? (kpl_number)(a * b) : (kpl_number)((uint64_t)a * (uint64_t)b))

#ifdef KPL_PART_TYPE
// The kernel has complex numbers. Their parts are added one after the other, and a real number is its own one part.
#define KPL_ATOMIC_SUM(address, x, sign)                                                              \
  KPL_EXPRESSION_BEGIN                                                                                \
  const auto kpl_sum_address = (address);                                                             \
  typedef KPL_TYPEOF(*kpl_sum_address) kpl_summed;                                                    \
  typedef KPL_PART_TYPE(kpl_summed) kpl_component;                                                    \
  kpl_summed kpl_addends = (kpl_summed)(x);                                                           \
  KPL_UNROLL                                                                                          \
  for (unsigned kpl_nth = 0; kpl_nth < sizeof(kpl_summed) / sizeof(kpl_component); kpl_nth++) {       \
    kpl_component *const kpl_addend = (kpl_component *)&kpl_addends + kpl_nth;                        \
    *kpl_addend = KPL_ATOMIC((kpl_component *)kpl_sum_address + kpl_nth, *kpl_addend, KPL_ADD(sign)); \
  }                                                                                                   \
  KPL_EXPRESSION_END(kpl_addends)
#else
#define KPL_ATOMIC_SUM(address, x, sign) KPL_ATOMIC(address, x, KPL_ADD(sign))
#endif

#define kpl_atomic_add(address, x) KPL_ATOMIC_SUM(address, x, +)
#define kpl_atomic_sub(address, x) KPL_ATOMIC_SUM(address, x, -)
#define kpl_atomic_mul(address, x) KPL_ATOMIC(address, x, KPL_UPDATE(KPL_PRODUCT(kpl_seen, kpl_x)))
#define kpl_atomic_min(address, x) KPL_ATOMIC(address, x, KPL_UPDATE(kpl_min(kpl_seen, kpl_x)))
#define kpl_atomic_max(address, x) KPL_ATOMIC(address, x, KPL_UPDATE(kpl_max(kpl_seen, kpl_x)))
#define kpl_atomic_and(address, x) KPL_ATOMIC(address, x, KPL_BITWISE(KPL_FETCH_BITS(and, kpl_word, kpl_new)))
#define kpl_atomic_or(address, x) KPL_ATOMIC(address, x, KPL_BITWISE(KPL_FETCH_BITS(or, kpl_word, kpl_new)))
#define kpl_atomic_xor(address, x) KPL_ATOMIC(address, x, KPL_BITWISE(KPL_FETCH_BITS(xor, kpl_word, kpl_new)))
#define kpl_atomic_exchange(address, x) KPL_ATOMIC(address, x, kpl_old = KPL_EXCHANGE_BITS(kpl_word, kpl_new))
#define kpl_atomic_store(address, x) kpl_atomic_exchange(address, x)
#define kpl_atomic_load(address) KPL_ATOMIC(address, 0, kpl_old = *(volatile kpl_bits *)kpl_word)
#define kpl_atomic_compare_exchange(address, expected, x)                        \
  KPL_ATOMIC(address, x, const kpl_number kpl_expected = (kpl_number)(expected); \
             kpl_old = KPL_SWAP_BITS_IF(kpl_word, KPL_BIT_CAST(kpl_bits, kpl_expected), kpl_new))
