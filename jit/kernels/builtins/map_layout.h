// How a hash map lies in memory. Both the engine and kernels include this.
//
// A slot is a state, a key and perhaps a value. The state is 0 until a key takes the slot, and then 30 bits of the
// key's hash above one of these phases. A key keeps its slot until the engine tidies the map, between launches.
enum { KPL_SLOT_WRITING = 1, KPL_SLOT_LIVE, KPL_SLOT_ERASED, KPL_SLOT_PHASE = 3 };

// One count of the keys would be a bottleneck. So the capacity is shared out among shards, each a cache line of words.
enum { KPL_MAP_SHARDS = 64, KPL_SHARD_WORDS = 16 };
enum { KPL_SHARD_USED, KPL_SHARD_ERASED };

// The words that follow the shards.
enum { KPL_MAP_WAS_FULL = KPL_MAP_SHARDS * KPL_SHARD_WORDS, KPL_MAP_NEEDS_TIDYING, KPL_MAP_WORDS };
