// What all the hash maps of a kernel share: the counting of their keys, and the built-ins.
// needs: builtins/containers.h builtins/map_layout.h

// With a quarter of the slots empty, a run this long has a chance of 10^-17. Only a map that was overfilled has one.
enum { KPL_MOST_PROBES = 1024 };
enum { KPL_WAS_THERE, KPL_ADDED, KPL_REFUSED, KPL_UNDECIDED };

// Where another thread may be changing the map.
#define KPL_PEEK(place) (KPL_MAPS_CHANGE ? *(volatile KPL_TYPEOF(place) *)&(place) : (place))

#if KPL_ON_GPU
#define kpl_before_telling() __threadfence()
#define kpl_after_hearing() __threadfence()
KPL_INLINE unsigned kpl_own_shard(void) { return blockIdx.x * 8 + KPL_THREAD / 32; }
#define kpl_move_to_shard(shard)
#else
#define kpl_before_telling() __atomic_thread_fence(__ATOMIC_RELEASE)
#define kpl_after_hearing() __atomic_thread_fence(__ATOMIC_ACQUIRE)

// Threads start far apart, and each stays with a shard until that is used up.
static __thread unsigned kpl_shard;
KPL_INLINE unsigned kpl_own_shard(void) {
  static unsigned threads_seen;
  if (!kpl_shard) kpl_shard = KPL_MAP_SHARDS + (KPL_FETCH(add, &threads_seen, 1) * 0x9e3779b9u >> 26);
  return kpl_shard;
}
#define kpl_move_to_shard(shard) kpl_shard = KPL_MAP_SHARDS + (shard)
#endif

KPL_INLINE int64_t kpl_change_count(int64_t *counts, unsigned shard, int word, int change) {
  unsigned long long *count = (unsigned long long *)&counts[shard % KPL_MAP_SHARDS * KPL_SHARD_WORDS + word];
  return KPL_FETCH(add, count, (unsigned long long)change);
}

// The shares add up to the capacity.
KPL_INLINE int64_t kpl_share_of(int64_t capacity, unsigned shard) {
  return (uint64_t)(capacity + shard % KPL_MAP_SHARDS) / KPL_MAP_SHARDS;
}

// The first shard from the thread's own that has room for a key, or -1.
KPL_COLD int kpl_find_room(const volatile int64_t *counts, int64_t capacity) {
  for (unsigned own = kpl_own_shard(), n = 0; n < KPL_MAP_SHARDS; n++) {
    const unsigned shard = (own + n) % KPL_MAP_SHARDS;
    if (counts[shard * KPL_SHARD_WORDS + KPL_SHARD_USED] < kpl_share_of(capacity, shard)) return shard;
  }
  return -1;
}

KPL_INLINE bool kpl_take_room(int64_t *counts, int64_t capacity) {
  for (unsigned shard = kpl_own_shard();;) {
    if (kpl_change_count(counts, shard, KPL_SHARD_USED, 1) < kpl_share_of(capacity, shard)) return true;
    kpl_change_count(counts, shard, KPL_SHARD_USED, -1);
    const int found = kpl_find_room(counts, capacity);
    if (found < 0) break;
    shard = found;
    kpl_move_to_shard(shard);
  }
  counts[KPL_MAP_WAS_FULL] = 1;
  return false;
}

#define KPL_MAP_PARTS(n) (kpl_map##n##_slot *)kpl_p->kpl_slots##n, kpl_p->kpl_mask##n
#define KPL_MAP_FIND(n, key) kpl_map##n##_find(KPL_MAP_PARTS(n), KPL_INDEX(key))
#define KPL_MAP_ERASE(n, key) kpl_map##n##_erase(KPL_MAP_PARTS(n), kpl_p->kpl_counts##n, KPL_INDEX(key))
#define KPL_MAP_VALUE(n, slot) \
  ((kpl_map##n##_slot *)kpl_p->kpl_slots##n)[KPL_ITEM(n, kpl_p->kpl_mask##n + 1, slot)].kpl_value
#define KPL_MAP_INSERT(n, key, ...)                                                                                 \
  KPL_EXPRESSION_BEGIN const int kpl_result =                                                                       \
      kpl_map##n##_insert(KPL_MAP_PARTS(n), kpl_p->kpl_counts##n, kpl_p->kpl_room##n, KPL_INDEX(key), __VA_ARGS__); \
  if (kpl_result == KPL_REFUSED) KPL_FIND_NO_ROOM(n, kpl_p->kpl_room##n)                                            \
  KPL_EXPRESSION_END((int)(kpl_result == KPL_ADDED))

#define kpl_map_insert(map, ...) kpl_insert_in_##map(__VA_ARGS__)
#define kpl_map_find(map, key) kpl_find_in_##map(key)
#define kpl_map_erase(map, key) kpl_erase_in_##map(key)
