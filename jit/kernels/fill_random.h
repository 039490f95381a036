// The body of fill_random, for one group of elements. src/random.c defines the names in capitals.

// Rounding can reach `hi`, which the range leaves out.
#define kpl_rand_between(lo, hi, unit) (drawn = lo + (hi - lo) * unit, drawn < hi ? drawn : lo)

typedef struct __attribute__((aligned(GROUP * sizeof(kpl_typeof(v))))) {
  kpl_typeof(v) elements[GROUP];
} group;

group values;
KPL_TYPEOF(lo) drawn;
KPL_UNROLL
for (int n = 0; n < GROUP; n++) values.elements[n] = (kpl_typeof(v))(DRAW);
if (PACKED) {
  *(group *)&AT(first) = values;
  return;
}
KPL_UNROLL
for (int n = 0; n < GROUP; n++)
  if (!RAGGED || (first + n >= kpl_begin(v, LAST) && first + n < kpl_end(v, LAST))) AT(first + n) = values.elements[n];
