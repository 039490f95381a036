// The body of fill_random, for one group of elements or, on a CPU, a run of groups. src/data/random.c defines the names
// in capitals.

// Rounding can reach `hi`, which the range leaves out.
#define BETWEEN(unit) (drawn = lo + (hi - lo) * unit, drawn < hi ? drawn : lo)
// The comma draws the real part first.
#define COMPLEX(draw) (real_part = (draw), kpl_complex(real_part, (draw)))
KPL_LIGHT KPL_TYPEOF(lo) drawn, real_part;

#if RUN > 1 && !KPL_ON_GPU
kpl_i.kpl_is[LAST] *= RUN;
const kpl_rng start = kpl_rng_start(KPL_PHILOX, (uint64_t)rng->key[1] << 32 | rng->key[0], kpl_i.kpl_is, NULL);
uint64_t blocks[4][RUN];
kpl_philox_run(&start, RUN, blocks);
KPL_NO_UNROLL
for (int group = 0; group < RUN; group++) {
  kpl_rng stream = start, *rng = &stream; // as it is once it has made its first block
  stream.counter[0] = 1, stream.counter[1] += group, stream.left = 4;
  KPL_UNROLL
  for (int n = 0; n < 4; n++) stream.words[n] = (uint32_t)blocks[n][group];
  KPL_UNROLL
  for (int n = 0; n < GROUP; n++) AT(first + GROUP * group + n) = (kpl_typeof(v))(DRAW);
}

#else
struct __attribute__((aligned(GROUP * sizeof(kpl_typeof(v))))) {
  kpl_typeof(v) elements[GROUP];
} values;
KPL_UNROLL
for (int n = 0; n < GROUP; n++) values.elements[n] = (kpl_typeof(v))(DRAW);
if (PACKED) {
  *(KPL_TYPEOF(values) *)&AT(first) = values;
  return;
}
KPL_UNROLL
for (int n = 0; n < GROUP; n++)
  if (!RAGGED || (first + n >= kpl_begin(v, LAST) && first + n < kpl_end(v, LAST))) AT(first + n) = values.elements[n];
#endif
