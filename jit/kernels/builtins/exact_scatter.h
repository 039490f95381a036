// The ways to add to a scatter with `max`. Its pointer leads to cells of 128 bits, one for each real number of the
// view, whose lowest bits are at the position kpl_unitN. jit/passes/scatters.c turns each s(i) += x into KPL_SCATTER_TERM.
// needs: builtins/scatter.h builtins/abort.h builtins/long_sums.h

KPL_INLINE void kpl_add_to_cell_PLAINLY(kpl_word_pair *cell, kpl_word_pair x) { kpl_add_pair(cell, x); }

KPL_INLINE void kpl_add_to_cell_ATOMICALLY(kpl_word_pair *cell, kpl_word_pair x) {
  unsigned long long *const words = (unsigned long long *)cell;
  if (x.low) x.high += KPL_FETCH(add, &words[0], (unsigned long long)x.low) + x.low < x.low;
  if (x.high) KPL_FETCH(add, &words[1], (unsigned long long)x.high);
}

#if KPL_ON_GPU
// Shared memory adds only 32 bits in one step.
KPL_INLINE void kpl_add_to_cell_IN_BLOCK(kpl_word_pair *cell, kpl_word_pair x) {
  unsigned carry = 0;
  KPL_UNROLL
  for (int n = 0; n < 4; n++) {
    const unsigned digit = (unsigned)((n < 2 ? x.low : x.high) >> n % 2 * 32) + carry;
    carry = digit ? KPL_FETCH(add, (unsigned *)cell + n, digit) + digit < digit : carry;
  }
}

KPL_INLINE void kpl_add_copy_of_cells(void *cells, int64_t start, int bytes) {
  const kpl_word_pair *copy = (const kpl_word_pair *)(kpl_shared + start);
  for (int n = KPL_THREAD; n < bytes / (int)sizeof *copy; n += blockDim.x * blockDim.y * blockDim.z)
    kpl_add_to_cell_ATOMICALLY((kpl_word_pair *)cells + n, copy[n]);
}
#endif

// The bits below the unit are dropped. No term reaches further than 38 positions above it.
KPL_INLINE kpl_word_pair kpl_in_units(uint64_t bits, int unit) {
  kpl_term term = kpl_take_apart(bits, 8);
  const int shift = term.position - unit;
  term.mantissa >>= shift > 0 ? 0 : shift < -63 ? 63 : -shift;
  return kpl_shifted(term, shift > 0 ? shift : 0);
}

// In checked mode, a GPU's bad index leads out of the view.
#define KPL_HAS_CELL(n, cell) \
  (!KPL_CHECKED || (uint64_t)((char *)(cell) - (char *)kpl_p##n - kpl_p->kpl_lowest##n) < (uint64_t)kpl_p->kpl_span##n)
#define KPL_FLIP_add 0
#define KPL_FLIP_sub (1ul << 63)

// `type` is double, or kpl_complex128. A term that is too large is dropped, and its item goes on.
#define KPL_SCATTER_TERM(n, method, type, place, operation, x)                                                        \
  (void)KPL_EXPRESSION_BEGIN enum { KPL_REALS = sizeof(type) / 8 };                                                   \
  kpl_word_pair *const kpl_cell = (kpl_word_pair *)kpl_p##n + ((place)-kpl_p##n) * KPL_REALS;                         \
  const type kpl_addend = (type)(x);                                                                                  \
  uint64_t kpl_reals[KPL_REALS];                                                                                      \
  memcpy(kpl_reals, &kpl_addend, sizeof kpl_reals);                                                                   \
  KPL_UNROLL                                                                                                          \
  for (int kpl_nth = 0; kpl_nth < KPL_REALS; kpl_nth++) {                                                             \
    const uint64_t kpl_real_bits = kpl_reals[kpl_nth];                                                                \
    if (__builtin_expect((int64_t)(kpl_real_bits & INT64_MAX) > kpl_p->kpl_max##n, 0)) {                              \
      KPL_ON_FIRST_FAULT(KPL_BAD_TERM, "", __FILE__, __LINE__, kpl_f->view = n, kpl_f->values[0].whole = kpl_real_bits, \
                         kpl_f->values[1].whole = kpl_p->kpl_max##n)                                                  \
    } else if (KPL_HAS_CELL(n, kpl_cell)) {                                                                           \
      kpl_add_to_cell_##method(kpl_cell + kpl_nth,                                                                    \
                               kpl_in_units(kpl_real_bits ^ KPL_FLIP_##operation, (int)kpl_p->kpl_unit##n));          \
    }                                                                                                                 \
  }                                                                                                                   \
  KPL_EXPRESSION_END(0)
