// Exact sums on a GPU. A thread adds most terms in registers, to a *window*: 128 bits of a long sum, around the largest
// term that it has met. What does not fit goes by atomics to long sums in its block's shared memory, and those go to
// the launch's own at the end. With many sums, every term goes straight there.
// needs: skeletons/exact_sums.h

#define KPL_HAS_WINDOWS (KPL_SUMS <= KPL_MOST_WINDOWS)

// Shared memory adds only 32 bits in one step, so that is the width of a digit.
KPL_INLINE void kpl_add_digits(unsigned *digit, uint64_t x) {
  KPL_NO_UNROLL
  for (; x; digit++) {
    const unsigned low = (unsigned)x;
    x = (x >> 32) + (low && KPL_FETCH(add, digit, low) + low < low);
  }
}

KPL_INLINE void kpl_add_at(uint64_t *words, unsigned position, uint64_t magnitude) {
  unsigned *const digit = (unsigned *)words + position / 32;
  const unsigned low = (unsigned)magnitude << position % 32;
  const bool carries = low && KPL_FETCH(add, digit, low) + low < low;
  kpl_add_digits(digit + 1, (magnitude >> 1 >> (31 - position % 32)) + carries);
}

KPL_INLINE void kpl_add_bits(kpl_long_sum *sum, uint64_t bits) {
  const kpl_term term = kpl_take_apart(bits, 8);
  if (!term.is_finite) return kpl_add_infinite(sum, term);
  kpl_add_at(sum->by_sign[term.is_negative], term.position, term.mantissa);
}

KPL_INLINE void kpl_run(KPL_CONTEXT);

#if KPL_HAS_WINDOWS
__shared__ kpl_long_sum kpl_block_sums[KPL_SUMS];

// It takes terms up to 63 positions above its own. It is placed so that one has this many below it.
enum { KPL_WINDOW_DEPTH = 51, KPL_HIGHEST_WINDOW = 2045 - 63 };
struct kpl_window {
  kpl_word_pair sum;
  int position;
};

KPL_COLD void kpl_spill_term(int sum, uint64_t bits) { kpl_add_bits(&kpl_block_sums[sum], bits); }

KPL_COLD void kpl_spill_window(int sum, uint64_t low, uint64_t high, int position) {
  const bool is_negative = high >> 63;
  if (is_negative) low = -low, high = ~high + !low;
  kpl_add_at(kpl_block_sums[sum].by_sign[is_negative], position, low);
  kpl_add_at(kpl_block_sums[sum].by_sign[is_negative], position + 64, high);
}

KPL_INLINE bool kpl_is_empty(const kpl_window *window) { return !(window->sum.low | window->sum.high); }
KPL_INLINE void kpl_empty_window(kpl_window *window, int sum) {
  if (!kpl_is_empty(window)) kpl_spill_window(sum, window->sum.low, window->sum.high, window->position);
  window->sum.low = window->sum.high = 0;
}

KPL_INLINE void kpl_add_term(void *windows, int sum, double x) {
  kpl_window *const window = (kpl_window *)windows + sum;
  const uint64_t bits = KPL_BIT_CAST(uint64_t, x);
  const kpl_term term = kpl_take_apart(bits, 8);
  const bool is_half_full = (int)((unsigned)(window->sum.high >> 32) + (1u << 30)) < 0;
  if (__builtin_expect(((unsigned)(term.position - window->position) > 63 && term.mantissa) || is_half_full, 0)) {
    if (!term.is_finite || (term.position < window->position && !kpl_is_empty(window)))
      return kpl_spill_term(sum, bits);
    kpl_empty_window(window, sum);
    const int position = term.position < KPL_WINDOW_DEPTH ? 0 : term.position - KPL_WINDOW_DEPTH;
    window->position = position < KPL_HIGHEST_WINDOW ? position : (int)KPL_HIGHEST_WINDOW;
  }
  kpl_add_pair(&window->sum, kpl_shifted(term, (term.position - window->position) & 63));
}

KPL_INLINE void kpl_run_with_sums(KPL_CONTEXT) {
  enum { DIGITS = sizeof kpl_block_sums / 4 };
  unsigned *const totals = (unsigned *)kpl_sums, *const digits = (unsigned *)kpl_block_sums;
  kpl_window windows[KPL_SUMS] = {};
  kpl_sums = windows;
  KPL_NO_UNROLL
  for (int n = threadIdx.x; n < DIGITS; n += KPL_THREADS) digits[n] = 0;
  __syncthreads();
  kpl_run(KPL_PASS);
  KPL_UNROLL
  for (int sum = 0; sum < KPL_SUMS; sum++) kpl_empty_window(&windows[sum], sum);
  __syncthreads();
  KPL_NO_UNROLL
  for (int n = threadIdx.x; n < DIGITS; n += KPL_THREADS) kpl_add_digits(totals + n, digits[n]);
}

#else
KPL_INLINE void kpl_add_term(void *sums, int sum, double x) {
  kpl_add_bits((kpl_long_sum *)sums + sum, KPL_BIT_CAST(uint64_t, x));
}
#define kpl_run_with_sums kpl_run
#endif

#if KPL_HELD_TERMS
KPL_INLINE void kpl_add_held_terms(void *sums, const double *terms, int count) {
#define KPL_ADD_ROW(row, sum) kpl_add_term(sums, sum, terms[row * KPL_BATCH + n]);
  KPL_UNROLL
  for (int n = 0; n < count; n++) {
    KPL_ROWS_OF_TERMS(KPL_ADD_ROW)
  }
}
#endif
