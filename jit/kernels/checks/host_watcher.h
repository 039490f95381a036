// What a CPU's kernel tells the engine while it is checked for races or unwritten reads. Both sides include this.

enum { KPL_READS, KPL_WRITES, KPL_UPDATES, KPL_READS_ATOMICALLY, KPL_WRITES_ATOMICALLY, KPL_UPDATES_ATOMICALLY };

// Code outside every loop over lanes, which all of a member's lanes would run on a GPU.
enum { KPL_EVERY_LANE = -1 };

// One place in the C that touches memory. All but its first three members are the engine's, and zero between launches.
typedef struct kpl_access {
  const char *file;
  int line, kind;
  uintptr_t quiet_low, quiet_bytes; // addresses that the engine need not hear of
  struct region *region;            // that it touched last
  struct kpl_access *next;          // among those that have run
  uint32_t number, item;            // from 1; and the time of the item that ran it last
  int is_published;                 // a fence has followed it
} kpl_access;

typedef struct kpl_watcher {
  kpl_fibres fibres; // the plan points to this, and so to the whole
  // Gives 0 for a fault. `is_same` says that a write leaves the value that was there.
  int (*touch)(struct kpl_watcher *, kpl_access *, uintptr_t address, size_t bytes, int is_same);
  void (*begin_item)(struct kpl_watcher *, const int64_t *indices, int is_last_run);
  void (*join_lanes)(struct kpl_watcher *);
  void (*fence)(struct kpl_watcher *);
  int lane; // that the running code stands for
} kpl_watcher;
