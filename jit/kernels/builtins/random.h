// Random numbers. An iteration's stream is a function of the launch's key and its own indices, so there is no shared
// state. These streams are part of the interface.
// provides: kpl_rng kpl_rand_* kpl_philox

enum { KPL_PHILOX, KPL_XORSHIFT64, KPL_XORSHIFT1024 };

// `generator` is a constant wherever the draws are inlined, and the other generators' members then vanish.
typedef struct kpl_rng {
  int generator, left;
  uint32_t key[2], counter[4], words[4];
  uint64_t state, *table;
  double spare_normal;
  bool has_spare;
} kpl_rng;

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
#define KPL_PHILOX_FIRST 0xd2511f53u
#define KPL_PHILOX_SECOND 0xcd9e8d57u
#define KPL_PHILOX_STEP0 0x9e3779b9u
#define KPL_PHILOX_STEP1 0xbb67ae85u
KPL_INLINE void kpl_philox(uint32_t *block, uint32_t key0, uint32_t key1) {
  uint32_t a = block[0], b = block[1], c = block[2], d = block[3];
  KPL_UNROLL
  for (int round = 0; round < 10; round++, key0 += KPL_PHILOX_STEP0, key1 += KPL_PHILOX_STEP1) {
    const uint64_t first = (uint64_t)KPL_PHILOX_FIRST * a, second = (uint64_t)KPL_PHILOX_SECOND * c;
    a = (uint32_t)(second >> 32) ^ b ^ key0, b = (uint32_t)second;
    c = (uint32_t)(first >> 32) ^ d ^ key1, d = (uint32_t)first;
  }
  block[0] = a, block[1] = b, block[2] = c, block[3] = d;
}

#if !KPL_ON_GPU
// The first blocks of `count` consecutive iterations' streams, a vector at a time. High halves hold rubbish.
KPL_INLINE void kpl_philox_run(const kpl_rng *rng, int count, uint64_t blocks[4][count]) {
  enum { WIDTH = sizeof(kpl_vector) / 8 };
  _Pragma("GCC unroll 2") for (int n = 0; n < count; n += WIDTH) {
    kpl_vector a = {0}, b, c = a + rng->counter[2], d = a + rng->counter[3], first, second;
    for (int lane = 0; lane < WIDTH; lane++) b[lane] = lane;
    b += rng->counter[1] + n;
    KPL_UNROLL
    for (uint32_t round = 0; round < 10; round++) {
      KPL_MULTIPLY_LOW(first, a, KPL_PHILOX_FIRST);
      KPL_MULTIPLY_LOW(second, c, KPL_PHILOX_SECOND);
      a = second >> 32 ^ b ^ (rng->key[0] + round * KPL_PHILOX_STEP0), b = second;
      c = first >> 32 ^ d ^ (rng->key[1] + round * KPL_PHILOX_STEP1), d = first;
    }
    memcpy(&blocks[0][n], &a, sizeof a), memcpy(&blocks[1][n], &b, sizeof b);
    memcpy(&blocks[2][n], &c, sizeof c), memcpy(&blocks[3][n], &d, sizeof d);
  }
}
#endif

KPL_INLINE void kpl_rng_refill(kpl_rng *rng) {
  KPL_UNROLL
  for (int n = 0; n < 4; n++) rng->words[n] = rng->counter[n];
  kpl_philox(rng->words, rng->key[0], rng->key[1]);
  rng->counter[0]++;
  rng->left = 4;
}

// Words move down a queue, since an array with a changing index could not live in registers.
KPL_INLINE uint64_t kpl_philox_uint64(kpl_rng *rng) {
  if (rng->left < 2) kpl_rng_refill(rng);
  const uint64_t bits = (uint64_t)rng->words[0] << 32 | rng->words[1];
  rng->words[0] = rng->words[2], rng->words[1] = rng->words[3];
  rng->left -= 2;
  return bits;
}

// The xorshift generators are Vigna's (2016) starred ones.
KPL_INLINE uint64_t kpl_rand_uint64(kpl_rng *rng) {
  if (KPL_GENERATORS >> KPL_XORSHIFT64 & 1 && rng->generator == KPL_XORSHIFT64) {
    rng->state ^= rng->state >> 12;
    rng->state ^= rng->state << 25;
    rng->state ^= rng->state >> 27;
    return rng->state * 2685821657736338717ul;
  }
  if (KPL_GENERATORS >> KPL_XORSHIFT1024 & 1 && rng->generator == KPL_XORSHIFT1024) {
    const uint64_t old = rng->table[rng->state];
    uint64_t *next = &rng->table[rng->state = (rng->state + 1) & 15];
    const uint64_t mixed = *next ^ *next << 31;
    *next = mixed ^ old ^ mixed >> 11 ^ old >> 30;
    return *next * 1181783497276652981ul;
  }
  return KPL_GENERATORS >> KPL_PHILOX & 1 ? kpl_philox_uint64(rng) : 0;
}

KPL_INLINE uint32_t kpl_rand_uint32(kpl_rng *rng) {
  if (KPL_GENERATORS != 1 << KPL_PHILOX && rng->generator != KPL_PHILOX) return (uint32_t)(kpl_rand_uint64(rng) >> 32);
  if (rng->left < 1) kpl_rng_refill(rng);
  const uint32_t bits = rng->words[0];
  rng->words[0] = rng->words[1], rng->words[1] = rng->words[2], rng->words[2] = rng->words[3];
  rng->left--;
  return bits;
}

// The counter holds the block's number, the low half of the last index, and a hash of the other indices.
KPL_INLINE kpl_rng kpl_rng_start(int generator, uint64_t key, const int64_t *indices, uint64_t *table) {
  uint64_t rest = 0;
  KPL_UNROLL
  for (int d = 0; d < KPL_RANK - 1; d++) rest = kpl_scramble(rest + (uint64_t)indices[d]);
  const uint64_t last = (uint64_t)indices[KPL_RANK - 1];
  rest += last >> 32;
  kpl_rng rng = {generator,
                 0,
                 {(uint32_t)key, (uint32_t)(key >> 32)},
                 {0, (uint32_t)last, (uint32_t)rest, (uint32_t)(rest >> 32)},
                 {0},
                 0,
                 table,
                 0,
                 false};
  if (generator == KPL_XORSHIFT64) {
    rng.state = kpl_philox_uint64(&rng);
    rng.state += !rng.state;
  }
  if (generator == KPL_XORSHIFT1024) {
    KPL_NO_UNROLL
    for (int n = 0; n < 16; n++) table[n] = kpl_philox_uint64(&rng);
  }
  return rng;
}

KPL_INLINE int32_t kpl_rand_int32(kpl_rng *rng) { return (int32_t)(kpl_rand_uint32(rng) >> 1); }
KPL_INLINE int64_t kpl_rand_int64(kpl_rng *rng) { return (int64_t)(kpl_rand_uint64(rng) >> 1); }
KPL_INLINE float kpl_rand_float(kpl_rng *rng) { return (float)(int32_t)(kpl_rand_uint32(rng) >> 8) * 0x1p-24f; }

// The top 53 bits. Most CPUs can convert only 32-bit integers a vector at a time; both sums are exact.
KPL_INLINE double kpl_rand_double(kpl_rng *rng) {
  const uint64_t bits = kpl_rand_uint64(rng);
  if (KPL_ON_GPU) return (double)(int64_t)(bits >> 11) * 0x1p-53;
  const uint32_t high = (uint32_t)(bits >> 32), low = (uint32_t)bits;
  return (int32_t)(high >> 1) * 0x1p-31 + (int32_t)((high & 1) << 21 | low >> 11) * 0x1p-53;
}

// In [0, n), by Lemire's (2019) multiplication where n fits 32 bits and by masking where it does not.
KPL_INLINE uint64_t kpl_rand_span(kpl_rng *rng, uint64_t n) {
  if (n <= UINT32_MAX) {
    uint64_t product;
    do product = kpl_rand_uint32(rng) * n;
    while ((uint32_t)product < n && (uint32_t)product < -(uint32_t)n % (uint32_t)n);
    return product >> 32;
  }
  uint64_t mask = n - 1, bits;
  for (int shift = 1; shift < 64; shift *= 2) mask |= mask >> shift;
  do bits = kpl_rand_uint64(rng) & mask;
  while (bits >= n);
  return bits;
}

#define kpl_rand_below(rng, n) \
  KPL_EXPRESSION_BEGIN         \
  const auto kpl_bound = (n);  \
  kpl_assert(kpl_bound >= 1);  \
  KPL_EXPRESSION_END((int64_t)kpl_rand_span(rng, kpl_bound >= 1 ? (uint64_t)kpl_bound : 0))

// Normals need a logarithm, a sine and a cosine with the same bits everywhere, so these are our own series.
KPL_INLINE double kpl_series_log(double x) {
  const int64_t bits = KPL_BIT_CAST(int64_t, x), exponent = (bits - 0x3fe6a09e667f3bcdl) >> 52;
  const int64_t scaled = bits - exponent * (1l << 52);
  const double m = KPL_BIT_CAST(double, scaled), s = (m - 1) / (m + 1); // m is within a factor sqrt(2) of 1
  double sum = 0;
  KPL_UNROLL
  for (int n = 21; n > 0; n -= 2) sum = sum * (s * s) + 1.0 / n;
  return 2 * s * sum + (double)exponent * M_LN2;
}

// Box and Muller's transform gives two at a time.
KPL_INLINE double kpl_rand_normal(kpl_rng *rng) {
  rng->has_spare = !rng->has_spare;
  if (!rng->has_spare) return rng->spare_normal;
  const double radius = sqrt(0 - 2 * kpl_series_log(1 - kpl_rand_double(rng)));
  const double quarters = 4 * kpl_rand_double(rng);
  const int quadrant = (int)(quarters + 0.5);
  const double x = (quarters - quadrant) * M_PI_2;
  double sine = 1, cosine = 1;
  KPL_UNROLL
  for (int n = 16; n > 0; n -= 2) {
    sine = 1 - sine * (x * x) * (1.0 / (n * (n + 1)));
    cosine = 1 - cosine * (x * x) * (1.0 / (n * (n - 1)));
  }
  sine *= x;
  const double length = quadrant & 2 ? -radius : radius;
  rng->spare_normal = length * (quadrant & 1 ? cosine : sine);
  return length * (quadrant & 1 ? -sine : cosine);
}
