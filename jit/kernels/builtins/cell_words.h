// Atomic additions to the words of a scatter's cells, which are in global memory.
// provides: kpl_done_with_cell

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && !defined(KPL_NO_PTX)
// The terms that stream past would push the cells out of the L2 cache. So each addition asks it to evict them last.
KPL_INLINE uint64_t kpl_evict_last() {
  uint64_t policy;
  asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  return policy;
}
#define KPL_WORD_OPERANDS(word, x) "l"(__cvta_generic_to_global(word)), "l"(x), "l"(kpl_evict_last()) : "memory"

KPL_INLINE uint64_t kpl_add_to_word(uint64_t *word, uint64_t x) {
  uint64_t old;
  asm volatile("atom.global.add.L2::cache_hint.u64 %0, [%1], %2, %3;" : "=l"(old) : KPL_WORD_OPERANDS(word, x));
  return old;
}

// In a kernel with a fence, the instruction above fetches even an unused old value.
KPL_INLINE void kpl_add_to_word_unseen(uint64_t *word, uint64_t x) {
  asm volatile("red.global.add.L2::cache_hint.u64 [%0], %1, %2;" ::KPL_WORD_OPERANDS(word, x));
}

// That request outlasts the kernel, and would leave later ones less of the cache. This withdraws it, once for a line.
KPL_INLINE void kpl_done_with_cell(const uint64_t *cell, bool is_first) {
  const uint64_t address = __cvta_generic_to_global(cell);
  if (is_first || address % 128 == 0)
    asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(address / 128 * 128));
}

#else
KPL_INLINE uint64_t kpl_add_to_word(uint64_t *word, uint64_t x) {
  return KPL_FETCH(add, (unsigned long long *)word, (unsigned long long)x);
}
KPL_INLINE void kpl_add_to_word_unseen(uint64_t *word, uint64_t x) { kpl_add_to_word(word, x); }
KPL_INLINE void kpl_done_with_cell(const uint64_t *cell, bool is_first) {}
#endif
