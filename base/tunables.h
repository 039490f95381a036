// Every number that was chosen by measuring. None of them changes a result, so any may be tuned again; the numbers
// that decide a result's bits are frozen, in src/launch/same_bits.c. Each group names the hardware that it was measured
// on. "Xeon" is a 16-core share of a Xeon with AVX-512, and "H200" is NVIDIA's, with CUDA 13.0.
#ifndef KPL_BASE_TUNABLES_H
#define KPL_BASE_TUNABLES_H

// ---- Batches: the items that a GPU's thread runs together, so that their loads overlap. H200 ----
enum {
  LIGHT_BODY_WORDS = 160,    // a body with fewer words than this, and no loop, is batched
  TINY_BODY_WORDS = 64,      // a reduction with no more words than this takes the larger batches
  BATCH_OF_RANGE = 4,        // of a parallel_for of rank 1 or 2
  BATCH_OF_VOLUME = 6,       // of a parallel_for of higher rank
  BATCH_OF_REDUCTION = 8,    // of a reduction that is not tiny
  BATCH_BYTES_OF_TINY = 128, // a tiny reduction takes as many items as fill this, counting at least 4 bytes each
  BATCH_OF_LAST_FOLD = 16,   // partial results of up to 8 bytes
};

// ---- A GPU's blocks. H200 ----
enum {
  AUTO_TEAM_THREADS = 128,
  WIDE_ACCUMULATOR_THREADS = 64,
  REDUCTION_RESIDENT_BLOCKS = 4, // leaves registers for a tiny reduction's batch
  SCAN_RESIDENT_BLOCKS = 4,      // one fewer where a thread's items take SCAN_CROWDED_BYTES
  SCAN_CROWDED_BYTES = 176,
  EXACT_SCAN_ITEMS = 63,               // for each thread, of 4-byte integers, on a GPU that has
  EXACT_SCAN_SHARED_BYTES = 200 << 10, // this much shared memory
  GPU_TILE_WIDTH = 64,
  GPU_TILE_WHOLE_ROW = 128,         // a row of up to this length is not cut
  GPU_TILE_CROSSED_WIDTH = 16,      // where two views run along different dimensions
  SCRATCH_HOLDERS_PER_RESIDENT = 4, // teams that hold level-1 scratch, for each one that fits the GPU at once
};

// ---- Staging a body's loop through shared memory. H200 ----
enum {
  STAGED_LOOP_WORDS = 120, // the longest loop that is staged or unrolled
  STAGED_BYTES_EACH = 64,  // of shared memory, for each thread
  STAGED_UNROLL = 32,      // under fast maths
  UNSTAGED_UNROLL = 16,
};

// ---- Streaming a CPU's stores past its caches. Xeon ----
enum {
  STREAMING_FEWEST_ITEMS = 1 << 16,
  STREAMING_SHORTEST_ROW = 64,
  STREAMING_LONG_ROW = 4096, // shorter rows must follow each other closely in memory
  PREFETCH_BYTES_AHEAD = 2048,
  PREFETCH_FURTHEST_PLANE = 64,
};

// ---- A CPU's tiles and threads. Xeon ----
enum {
  HOST_CACHE_BYTES_AN_ITEM = 64, // sizes a tile's plane, so that a stencil's planes stay in the core's own cache
  HOST_TILE_CROSSED_SIDE = 32,
  HOST_TILES_EACH = 8, // for each thread
  HOST_TILE_FEW_ROWS = 8,
  HOST_SCAN_TILES = 2,           // in a unit of a scan
  HOST_LANE_ARRAY_ELEMENTS = 4,  // the longest array in an accumulator whose elements get vector lanes
  DYNAMIC_CLAIMS_EACH = 64,      // for each thread, where a dynamic schedule names no chunk
  DYNAMIC_EXACT_UNITS_EACH = 16, // the same for an exact reduction
  HEAVY_ITEM_NS = 40,            // repays a partial result of its own
  FEW_CHUNKS_EACH = 8,           // with fewer, threads share out a reduction's heavy items singly
  FORK_NS = 1500,                // to wake the threads,
  FORK_NS_EACH = 250,            // and this for each of them
  WAKING_NS = 400,               // what waking adds to a thread's own time
  PROBE_SHARE = 16,              // a light launch times this fraction of its units before it commits
  PROBE_EVERY = 16,              // launches, after which one that is nearly light tries one thread again
};

#endif
