// What a CPU's kernel tells the engine while it is checked for races or unwritten reads. Both sides include this.

enum { KPL_READS, KPL_WRITES, KPL_UPDATES, KPL_READS_ATOMICALLY, KPL_WRITES_ATOMICALLY, KPL_UPDATES_ATOMICALLY };

// Code outside every loop over lanes, which all of a member's lanes would run on a GPU.
enum { KPL_EVERY_LANE = -1 };

// One access, as a shadow remembers it.
typedef struct kpl_record {
  uint32_t time;
  int thread;        // member * lanes + lane
  int by_every_lane; // or by several
  int access;        // its number, or 0 if there were too many to number
  int kind;
} kpl_record;

// The shadow of one number: the records of its latest write and of one other access, by the rules of watcher.c.
enum { KPL_WRITE_RECORD, KPL_OTHER_RECORD };
typedef struct __attribute__((packed)) kpl_shadow {
  uint32_t times[2];
  uint16_t low_bits[2]; // of the rest of each
  uint8_t high_bits[2];
} kpl_shadow;

static inline kpl_record kpl_record_in(const kpl_shadow *cell, int n) {
  const int bits = cell->low_bits[n] | cell->high_bits[n] << 16;
  return (kpl_record){cell->times[n], bits & 1023, bits >> 10 & 1, bits >> 11 & 1023, bits >> 21};
}

static inline void kpl_put_record(kpl_shadow *cell, int n, kpl_record record) {
  const int bits = record.thread | record.by_every_lane << 10 | record.access << 11 | record.kind << 21;
  cell->times[n] = record.time;
  cell->low_bits[n] = (uint16_t)bits;
  cell->high_bits[n] = (uint8_t)(bits >> 16);
}

// One place in the C that touches memory. All but its first three members are the engine's, and zero between launches.
typedef struct kpl_access {
  const char *file;
  int line, kind;
  uintptr_t quiet_low, quiet_bytes; // addresses that the engine need not hear of
  uintptr_t plain_low, plain_bytes; // those that have a cell for each of its elements, and are all written
  kpl_shadow *cells;                // of the first of those
  struct region *region;            // that it touched last
  struct kpl_access *next;          // among those that have run
  int number;                       // as a record has it
  uint32_t item;                    // the time of the item that ran it last
  int has_run, is_published;        // the second once a fence has followed it
} kpl_access;

typedef struct kpl_watcher {
  kpl_fibres fibres; // the plan points to this, and so to the whole
  // Gives 0 for a fault. `is_same` says that a write leaves the value that was there.
  int (*touch)(struct kpl_watcher *, kpl_access *, uintptr_t address, size_t bytes, int is_same);
  void (*begin_item)(struct kpl_watcher *, int member, int is_last_run);
  void (*join_lanes)(struct kpl_watcher *);
  void (*fence)(struct kpl_watcher *);
  uint32_t launch_start, now; // times. Outside teams, the kernel sets the second
  int lane;                   // that the running code stands for
} kpl_watcher;
