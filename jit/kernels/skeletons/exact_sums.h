// Exact sums, on any space. Their terms do not go through the accumulator, in which each has only the place for its
// result, and so any skeleton can run the body. They go to long sums, through the kernel's last pointer, `kpl_sums`.
// A second entry point then rounds those into the result. jit/passes/exact_sums.c numbers the sums, and turns each
// acc += x into one of the macros below.
//
// Adding a term takes branches, which would keep a CPU from vectorising the body, and a GPU from loading a batch at
// once. So where an item has at most one term for a statement, it only *holds* that, for the skeleton to add later.
// needs: builtins/long_sums.h

KPL_INLINE void kpl_add_term(void *sums, int sum, double x);
KPL_INLINE void kpl_store_sum(kpl_acc *result, const kpl_long_sum *sum, int64_t number);

#define KPL_SIGNED_add(x) ((double)(x))
#define KPL_SIGNED_sub(x) (-(double)(x))
#define KPL_ADD_TERM(sum, operation, x) kpl_add_term(kpl_sums, (int)(sum), KPL_SIGNED_##operation(x))
// Every lane of a member runs what is outside its vector loops.
#define KPL_ADD_MEMBERS_TERM(sum, operation, x)                                  \
  (void)KPL_EXPRESSION_BEGIN const int kpl_whose = (int)(sum);                   \
  const double kpl_members_term = KPL_SIGNED_##operation(x);                     \
  if (KPL_VECTOR_LANE == 0) kpl_add_term(kpl_sums, kpl_whose, kpl_members_term); \
  KPL_EXPRESSION_END(0)
#define KPL_HOLD_TERM(row, operation, x) (void)(kpl_i.kpl_terms[(row)*KPL_TERMS_A_ROW] = KPL_SIGNED_##operation(x))

// A row for each statement, with a place for each lane of a CPU, or for each item of a GPU's batch.
enum { KPL_TERMS_A_ROW = KPL_ON_GPU ? KPL_BATCH : KPL_LANES };

#if KPL_HELD_TERMS
KPL_INLINE kpl_index kpl_holding_in(double *terms, kpl_index index) {
  KPL_UNROLL
  for (int row = 0; row < KPL_HELD_TERMS; row++) terms[row * KPL_TERMS_A_ROW] = 0;
  index.kpl_terms = terms;
  return index;
}
#endif

// A unit is a sum. There are `slots` copies of them all, which this leaves zero for the next launch. A partial result
// is followed by its long sums.
KPL_INLINE void kpl_round_sums(KPL_CONTEXT KPL_SHARE) {
  const kpl_plan *plan = &kpl_p->plan;
  KPL_EACH_UNIT(unit) {
    const kpl_long_sum zero = {{{0}}};
    kpl_long_sum *const copies = (kpl_long_sum *)kpl_sums + unit, total = copies[0];
    for (int64_t copy = 1; !KPL_ON_GPU && copy < plan->slots; copy++)
      kpl_join_long_sums(&total, &copies[copy * KPL_SUMS]);
    for (int64_t copy = 0; copy < plan->slots; copy++) copies[copy * KPL_SUMS] = zero;
    if (plan->stage)
      ((kpl_long_sum *)((char *)plan->result + (KPL_ACC_BYTES + 7) / 8 * 8))[unit] = total;
    else
      kpl_store_sum((kpl_acc *)plan->result, &total, unit);
  }
}
