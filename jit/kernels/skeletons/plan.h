// What the engine tells every kernel about one launch, and what a kernel tells it of a fault. Both sides include this.

// For n below 2^31, n / d is (n + (n * magic >> 32)) >> shift.
typedef struct kpl_divisor {
  uint32_t magic, shift;
} kpl_divisor;

enum {
  KPL_NO_FAULT,
  KPL_BAD_INDEX,
  KPL_BAD_SUBSPAN,
  KPL_BAD_DIMENSION,
  KPL_BAD_ASSERT,
  KPL_BAD_BARRIER,
  KPL_BAD_FIBRES,
  KPL_ABORTED,
  KPL_NO_ROOM,    // in a list or a map
  KPL_BAD_TERM,   // for a scatter with `max`. The values are the term and that
  KPL_BAD_ACCESS, // a race or an unwritten read, of which the engine knows the rest
  KPL_BAD_VALUE   // a new NaN. Its index is the address that it was for, or 0; and its bytes
};

// What kpl_abort was given after its format. A text is among the fault's `texts`.
enum { KPL_MOST_VALUES = 12 };
enum { KPL_SIGNED_VALUE, KPL_UNSIGNED_VALUE, KPL_REAL_VALUE, KPL_TEXT_VALUE };
typedef struct kpl_told {
  int64_t kind;
  union {
    int64_t whole;
    double real;
  };
} kpl_told;

typedef struct kpl_fault {
  int32_t kind, line;
  int32_t view, rank; // `view` numbers the argument, and is its complement for a span
  int32_t placed;     // `iteration` is known
  int64_t index[8], begin[8], extent[8], iteration[8];
  char file[512];
  const void *origin; // the plan's
  int32_t value_count, text_bytes;
  kpl_told values[KPL_MOST_VALUES];
  char texts[1024]; // a format, and then each text that it takes. Each ends with a NUL
} kpl_fault;

// Zero between launches.
typedef struct kpl_counters {
  uint32_t arrived;
  uint32_t faults;            // those after which a thread may leave the kernel, so that no other should wait for it
  unsigned long long culprit; // not 0 once a thread has the right to fill in the fault
  unsigned long long crowded; // the address of the first container that was full
  unsigned long long refused; // the items for which that one had no room
  int64_t turn;               // the unit of a CPU's scan whose prefix is ready
} kpl_counters;

typedef struct kpl_plan {
  int64_t count;       // items, or teams
  int64_t units, each; // what threads or blocks share out, and the items in one
  int64_t first;       // the unit of block 0
  int64_t slots;       // partial results
  int64_t step;        // from one of those that a fold joins to the next; or between a thread's units of a CPU's scan
  int64_t lo[8], extent[8];
  int64_t radix[8]; // of the digits that a unit or a position splits into, fastest first
  kpl_divisor divisor[8];
  int64_t tile[3];
  int32_t skew;  // tiles start this far before `lo`, where memory is aligned
  int32_t stage; // 1 for a wide scan's final pass, a reduction whose units are single items, or a partial result
  uint32_t ticket;
  uint16_t stays_cached;   // a CPU's range is a small part of a large one, so its stores must not pass the caches
  uint16_t is_short;       // all its blocks are on the GPU at once, with room for the next launch's
  volatile uint32_t *flag; // gets the ticket once `result` is there
  void *partials, *result;
  kpl_counters *counters;
  kpl_fault *fault;
  const void *origin;    // tells the engine which launch a fault comes from, if it did not wait for that one
  int64_t start, stride; // a range with a step has the index start + position * stride
  const int64_t *length; // of the list that a GPU's range is over. `count` is then its capacity
  char *scratch;
  int64_t scratch_bytes[2];
  const struct kpl_fibres *fibres;
} kpl_plan;

typedef struct kpl_fibres {
  int (*run)(int size, void (*member)(void *context, int rank), void *context);
  void (*wait)(int site);
} kpl_fibres;

// The finaliser of SplitMix64: a bijection whose every bit depends on every bit of `x`.
static inline uint64_t kpl_scramble(uint64_t x) {
  x += 0x9e3779b97f4a7c15ul;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ul;
  x = (x ^ x >> 27) * 0x94d049bb133111ebul;
  return x ^ x >> 31;
}
