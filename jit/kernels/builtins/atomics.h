// Atomics on 32- and 64-bit numbers, done on their bits. Each gives the old value.
// provides: kpl_atomic_*

#if KPL_ON_GPU
unsigned kpl_word_like(char (*)[4]);
unsigned long long kpl_word_like(char (*)[8]);
char kpl_word_like(...);
#define KPL_WORD(x) decltype(kpl_word_like((char(*)[sizeof x])0))
#else
#define KPL_WORD(x) __typeof__(__builtin_choose_expr(sizeof x == 4, 0u, 0ull))
#endif

// `steps` sets kpl_old, from the operand kpl_x, whose bits are kpl_new.
#define KPL_ATOMIC(address, x, ...)                                                                            \
  KPL_EXPRESSION_BEGIN                                                                                         \
  auto kpl_address = (address);                                                                                \
  typedef KPL_TYPEOF(*kpl_address) kpl_number;                                                                 \
  static_assert(sizeof(kpl_number) == 4 || sizeof(kpl_number) == 8, "an atomic needs a 32- or 64-bit number"); \
  const kpl_number kpl_x = (kpl_number)(x);                                                                    \
  typedef KPL_WORD(kpl_x) kpl_bits;                                                                            \
  kpl_bits *const kpl_word = (kpl_bits *)kpl_address;                                                          \
  kpl_bits kpl_old = 0, kpl_new = KPL_BIT_CAST(kpl_bits, kpl_x);                                               \
  __VA_ARGS__;                                                                                                 \
  KPL_EXPRESSION_END(KPL_BIT_CAST(kpl_number, kpl_old))

// Stores `value`, an expression over kpl_seen, unless that would change nothing.
#define KPL_UPDATE(value)                                                                              \
  for (kpl_bits kpl_found = *(volatile kpl_bits *)kpl_word;;) {                                        \
    kpl_old = kpl_found;                                                                               \
    const kpl_number kpl_seen = KPL_BIT_CAST(kpl_number, kpl_old), kpl_next = value;                   \
    kpl_new = KPL_BIT_CAST(kpl_bits, kpl_next);                                                        \
    if (kpl_new == kpl_old || (kpl_found = KPL_SWAP_IF(kpl_word, kpl_old, kpl_new)) == kpl_old) break; \
  }

#define KPL_ADD(sign)                                                                                                 \
  if (!KPL_IS_REAL(kpl_x)) {                                                                                          \
    kpl_old = KPL_FETCH(add, kpl_word, 0 sign kpl_new);                                                               \
  } else if (KPL_ADDS_REALS) {                                                                                        \
    const kpl_number kpl_seen = sizeof kpl_x == 4 ? (kpl_number)KPL_ADD_REAL((float *)kpl_word, sign(float) kpl_x)    \
                                                  : (kpl_number)KPL_ADD_REAL((double *)kpl_word, sign(double) kpl_x); \
    kpl_old = KPL_BIT_CAST(kpl_bits, kpl_seen);                                                                       \
  } else                                                                                                              \
    KPL_UPDATE(kpl_seen sign kpl_x)

#define KPL_BITWISE(fetch)                                                 \
  static_assert(!KPL_IS_REAL(kpl_x), "a bitwise atomic needs an integer"); \
  kpl_old = fetch

#define kpl_atomic_add(address, x) KPL_ATOMIC(address, x, KPL_ADD(+))
#define kpl_atomic_sub(address, x) KPL_ATOMIC(address, x, KPL_ADD(-))
#define kpl_atomic_min(address, x) KPL_ATOMIC(address, x, KPL_UPDATE(kpl_min(kpl_seen, kpl_x)))
#define kpl_atomic_max(address, x) KPL_ATOMIC(address, x, KPL_UPDATE(kpl_max(kpl_seen, kpl_x)))
#define kpl_atomic_and(address, x) KPL_ATOMIC(address, x, KPL_BITWISE(KPL_FETCH(and, kpl_word, kpl_new)))
#define kpl_atomic_or(address, x) KPL_ATOMIC(address, x, KPL_BITWISE(KPL_FETCH(or, kpl_word, kpl_new)))
#define kpl_atomic_xor(address, x) KPL_ATOMIC(address, x, KPL_BITWISE(KPL_FETCH(xor, kpl_word, kpl_new)))
#define kpl_atomic_exchange(address, x) KPL_ATOMIC(address, x, kpl_old = KPL_EXCHANGE(kpl_word, kpl_new))
#define kpl_atomic_store(address, x) kpl_atomic_exchange(address, x)
#define kpl_atomic_load(address) KPL_ATOMIC(address, 0, kpl_old = *(volatile kpl_bits *)kpl_word)
#define kpl_atomic_compare_exchange(address, expected, x)                        \
  KPL_ATOMIC(address, x, const kpl_number kpl_expected = (kpl_number)(expected); \
             kpl_old = KPL_SWAP_IF(kpl_word, KPL_BIT_CAST(kpl_bits, kpl_expected), kpl_new))
