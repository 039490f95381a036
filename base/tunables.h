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
  BATCH_OF_UNROLLED = 8,     // whose items can share what their short loops load
  BATCH_OF_REDUCTION = 8,    // of a reduction that is not tiny
  BATCH_BYTES_OF_TINY = 128, // a tiny reduction takes as many items as fill this, counting at least 4 bytes each
  BATCH_OF_LAST_FOLD = 16,   // partial results of up to 8 bytes
};

// ---- Unrolling. Xeon and H100 ----
enum {
  SHORT_LOOP_TURNS = 32,        // the most in a loop that is unrolled whole
  SHORT_NEST_WORDS = 2000,      // that such a loop may come to, with those inside it
  ALL_SHORT_LOOPS_WORDS = 4000, // that they may add to a kernel
  LIGHT_UNROLLED_WORDS = 400,   // with fewer after that, a GPU's parallel_for is still batched
  SHORT_TEAM_TURNS = 8,         // of each thread, in a GPU team's loop that is unrolled whole
  LONG_LOOP_UNROLL = 16,        // of a GPU's long loop under fast maths, or where the items are few
  PLAIN_LOOP_UNROLL = 32,       // the same for few items and a loop of under
  PLAIN_LOOP_WORDS = 16,        // this many words
};

// ---- Looking ahead in the loops of a GPU's few items. H200 ----
enum {
  LOOKAHEAD_TURNS = 2,
  LOOKAHEAD_BYTES_IN_ROW = 512,
  MOST_LOOKAHEADS = 16, // accesses in a kernel
};

// ---- Jamming: a CPU's items that go through their loops together. Xeon ----
enum {
  JAM_ACROSS_ROWS = 256,   // where neighbouring items use neighbouring elements
  JAM_IN_ONE_SWEEP = 2048, // the same, if no second loop wants them from the cache, and variables are few. EPYC
  JAM_FEW_VARIABLES = 2,
  JAM_ALONG_ROWS = 4,    // where each runs along a row of its own
  JAM_IN_REGISTERS = 32, // where all read the same elements
};

// ---- Inlining on a CPU. EPYC ----
enum {
  INLINED_OPERATIONS = 1000, // of an item, with all that it calls
};

// ---- A GPU's blocks. H200 ----
enum {
  AUTO_TEAM_THREADS = 128,
  AUTO_TEAM_SCRATCH_BYTES = 48 << 10, // more makes an automatic team smaller, if its members have scratch
  AUTO_VECTOR_LANES = 32,
  LOOPING_BLOCKS_PER_RESIDENT = 1, // where each block takes many units
  WIDE_ACCUMULATOR_THREADS = 64,
  GATHERING_THREADS = 1024,       // of a block, whose items gather in a loop and so share what they load
  FEW_ITEMS_THREADS = 32,         // of a block, where a body with a long loop has few items:
  FEW_ITEMS_SHARE = 4,            // under this fraction of the threads that the GPU holds
  UNBATCHED_BLOCKS_EACH = 4,      // a launch is not batched if that leaves fewer blocks for each multiprocessor
  FIXED_SCRATCH_BYTES = 32 << 10, // of a team, up to which its tiles have constant shapes
  REDUCTION_RESIDENT_BLOCKS = 4,  // leaves registers for a tiny reduction's batch
  STENCIL_RESIDENT_BLOCKS = 3,    // and for the batch of an mdrange with short loops
  SCAN_RESIDENT_BLOCKS = 4,       // one fewer where a thread's items take SCAN_CROWDED_BYTES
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
  HOST_TILE_CROSSED_SIDE = 64,
  HOST_TILES_EACH = 8, // for each thread
  HOST_TILE_FEW_ROWS = 8,
  HOST_TILE_LEAST_ITEMS = 256,   // of a plane that is cut into rows
  HOST_SCAN_TILES = 2,           // in a unit of a scan
  HOST_LANE_ARRAY_ELEMENTS = 4,  // the longest array in an accumulator whose elements get vector lanes
  DYNAMIC_CLAIMS_EACH = 64,      // for each thread, where a dynamic schedule names no chunk
  DYNAMIC_EXACT_UNITS_EACH = 16, // the same for an exact reduction
  HEAVY_ITEM_NS = 40,            // repays a partial result of its own
  FEW_CHUNKS_EACH = 8,           // with fewer, threads share out a reduction's heavy items singly
};

// ---- Waking a CPU's threads, or doing without them. Xeon ----
enum {
  FORK_NS = 1500,          // to wake the threads,
  FORK_NS_EACH = 250,      // and this for each of them
  WAKING_NS = 400,         // what waking adds to a thread's own time
  PROBE_SHARE = 16,        // a light launch times this fraction of its units before it commits
  PROBE_EVERY = 16,        // launches, after which one that is nearly light tries one thread again
  PROBE_BACK_OFFS = 3,     // the times that this wait grows fourfold
  QUICK_TIMED_EVERY = 64,  // launches of a light kernel with no loop
  BELIEVED_GROWTH = 4,     // the most that a doubtful timing can multiply an estimate by
  UNTIMED_FORKS = 8,       // after a launch that is shorter than so many, the threads are seldom asked for their times
  HOST_NOTICES = 128,      // the copies of dispatches that a queue keeps for its threads
  HOST_NOTICE_WORDS = 128, // of parameters and pointers in one
};

// ---- Balancing a CPU's uneven items. Xeon ----
enum {
  PIECES_EACH = 64,      // in a thread's share, at most
  FIRST_PIECES_EACH = 8, // before the kernel has been timed
  PIECE_LEAST_NS = 4000,
  UNEVEN_FRACTION = 6,           // a share is long if it exceeds the mean by this fraction
  UNEVEN_LEAST_SHARE_NS = 12000, // shorter shares are left whole
  UNEVEN_SURE_NS = 200000,       // an excess that no interrupt explains
  PIECES_TRUSTED = 32,           // launches, between two that run whole
  LOPSIDED_FACTOR = 2,           // with a share so many times the mean, none does
  UNEVEN_FROM = 2,               // launches with a long share, after which pieces are used
  UNEVEN_MOST = 3,
  UNEVEN_DISTRUST = 32, // such launches more, once pieces have proved slower
};

// ---- A CPU that other processes keep busy. Xeon ----
enum {
  CROWDED_DEBT_NS = 16000000, // the time that threads may lose, beyond what they save, before they rest
  CROWDED_TRIAL_NS = 4000000, // and after a rest. It must be more than waking from sleep takes
  CROWDED_REST_FACTOR = 16,   // times the loss
  CROWDED_LONGEST_REST_NS = 250000000,
  CROWDED_LONGEST_ALONE_NS = 4000000, // a longer launch uses the threads even then
};

// ---- Chains of a graph's steps, on a CPU. Xeon ----
enum {
  CHAINED_SHARE_NS = 100000,       // a longer step gains nothing from a chain
  CHAIN_WALKS = 3,                 // replays that time the steps,
  CHAIN_REPLAYS = 256,             // and those that then rely on the timings
  HOST_BARRIER_PARTNERS = 15,      // of a thread, in one round
  HOST_BARRIER_EAGER_TRIES = 2000, // before it yields its core
};

// ---- Remembering the checks of recent launches. Xeon ----
enum {
  RECALL_SETS = 32,       // of four launches each
  RECALL_GLIMPSES = 1024, // launches that have been seen once
};

// ---- When a graph is optimised. Xeon and H100 ----
enum {
  GRAPH_LAUNCH_NS = 1500, // these three guess how long a replay takes
  GPU_BYTES_A_NS = 3000,
  THREAD_BYTES_A_NS = 6,
  GRAPH_SAVING_PERCENT = 50, // of that, which a route is expected to save
  PLANNING_NS_A_LAUNCH = 2000000,
  JOINED_COMPILE_MS = 300,
  JOINED_COMPILED_TOGETHER = 4,
  LEAST_TRIALS = 2, // of each way to run it
  MOST_TRIALS = 16,
  ENOUGH_TRIAL_US = 2000,     // in all
  WINNING_TRIAL_PERCENT = 93, // of the recorded launches' time, below which a route is used
  CLOSE_TRIAL_PERCENT = 140,  // of the best time, up to which a way is timed again,
  REVIEW_FACTOR = 4,          // whenever the count of replays has grown by this
  MOST_REPLAYS_A_ROUTE = 64,
  MOST_TASKS_A_ROUTE = 512,
};

// ---- Joining a graph's launches. Xeon and H100 ----
enum {
  GRAPH_FURTHEST_MOVE = 16, // the groups that a launch may move up past
  FUSED_OPERATIONS = 1000,
  FUSED_RERUN_OPERATIONS = 150,
  FUSED_ARGUMENTS = 64,
  GRAPH_COSTLY_MATHS_OPERATIONS = 100, // what a body that calls exp or its kin counts for, on top of its own
  SHORT_LAUNCH_ITEMS = 1 << 17,        // starting one costs more than its items do
  THIN_LAUNCH_ITEMS = 1 << 11,         // the same on one of a CPU's threads
  MOST_SIDE_BY_SIDE = 16,
};

// ---- Blocking a graph's launches. Xeon and H100 ----
enum {
  MOST_BLOCKED_LAUNCHES = 24,
  LONGEST_BANDED_PERIOD = 64, // launches, each of which is compared with all the others
  MOST_PASS_SPREAD = 4,       // of the space that a pass covers, over its largest view
  GPU_CACHE_BYTES = 32 << 20,
  STRIP_CACHE_PERCENT = 65,           // of a thread's cache, that a strip's live rows may take
  STRIP_SHARED_CACHE_BYTES = 2 << 20, // the most of a shared cache that counts as a thread's. EPYC
  STRIP_TILE_ITEMS = 4096,
  STRIP_LEAST_TILE_ITEMS = 512,
  STRIP_LEAST_WAVES_EACH = 4, // for each thread
  STRIP_AMPLE_WAVES_EACH = 16,
  MARCH_HEAVY_OPERATIONS = 16,          // of the mean stage, above which a line is heavy
  MARCH_WIDE_COLUMNS = 400,             // of a grid, from which tiles are wide,
  MARCH_AMPLE_SHARED_BYTES = 128 << 10, // if a block can have this much
  MARCH_MOST_PLANES = 16,               // of overlap between chunks
  MARCH_TRAFFIC_PERCENT = 70,           // of what the launches move, above which a pass does not pay
  MARCH_OPERATIONS = 800,
  MARCH_LAUNCH_BYTES = 6 << 20, // that could be moved in the time that a launch adds
  MARCH_ALIKE_LAUNCHES = 6,     // in a replay, up to which every cut between passes is taken to cost the same
  MARCH_TAIL_WAVES = 2,         // what the last blocks of a pass add to its time, in waves of blocks
  MARCH_MOST_REGISTERS = 160,   // of a thread,
  MARCH_OTHER_REGISTERS = 40,   // and those of them that hold no cells
  REGISTERS_OF_PROCESSOR = 1 << 16,
};
// Each is a march_shape: threads, width, patch, resident blocks, calm turns, and the least share in percent.
// clang-format off
#define MARCH_LINE_SHAPE       {128,  1, 2, 1, 4, 70} // at rank 2
#define MARCH_HEAVY_LINE_SHAPE {128,  1, 1, 4, 0, 70}
#define FLAT_SHAPE             {512, 32, 1, 2, 0, 45} // at rank 2, in the cache
#define MARCH_WIDE_SHAPE       {512, 64, 4, 1, 2, 70} // at rank 3
#define MARCH_NARROW_SHAPE     {256, 32, 4, 2, 2, 60}
// clang-format on

// ---- A GPU's memory pool, and waiting for a result. H200 ----
enum {
  GPU_POOL_KEPT_MIB = 4096,   // freed memory that the pool keeps for reuse across a fence
  FLAG_READS_A_TICK = 64,     // of the word that a kernel sets, between two readings of the clock
  FLAG_QUERY_NS = 50000,      // between two questions to the driver, in case the kernel has crashed
  FLAG_PATIENCE_NS = 5000000, // after which the driver does the waiting
};

// ---- A CPU's caches, where the C library reports too little or too much. Xeon ----
enum {
  OWN_CACHE_LEAST_BYTES = 512 << 10,
  OWN_CACHE_MOST_BYTES = 2 << 20,
  SHARED_CACHE_LEAST_EACH = 4 << 20, // bytes, for each thread
  SHARED_CACHE_MOST_EACH = 32 << 20, // which is also the least in all
};

// ---- Reusing a host's large blocks. EPYC ----
enum {
  KEPT_MAPPINGS = 16,
  KEPT_MAPPING_SLACK = 16, // a kept mapping is longer by one part in so many, for sizes that wander
};

// ---- Keeping a CPU's arrays and stacks out of each other's cache sets. Xeon ----
enum {
  ARRAY_STAGGERED_BYTES = 64 << 10, // from this size, each array starts
  ARRAY_STAGGER_LINES = 9,          // so much further into its page than the one before
  FIBRE_STAGGERS = 32,              // the same for the stacks of a team's members
  FIBRE_STAGGER_BYTES = 192,
};

// ---- FFTW. Not measured: by default it times fewer threads too ----
enum { FFT_POINTS_A_THREAD = 8 << 10 };

// ---- A CPU's copies and fills. Xeon ----
enum {
  COPY_THREADED_BYTES = 256 << 10, // a smaller copy stays on one thread
  COPY_TILE_BYTES = 64 << 10,
  COPY_CROSSED_SIDE = 64,     // of a tile, where the two views run along different dimensions
  COPY_PREFETCH_RUNS = 4,     // how far such a tile looks ahead
  COPY_PREFETCH_BYTES = 2048, // how far a dense copy does
  RANDOM_RUN_GROUPS = 32,     // the blocks of Philox that one iteration of fill_random makes
  RANDOM_SHORT_ROW = 64,      // a shorter row is filled by one kernel, and not by three
};

// ---- Searching and compacting. Xeon and H200 ----
enum {
  SEARCH_HOST_WINDOW = 1 << 14, // the elements that a search looks at first
  SEARCH_GPU_WINDOW = 1 << 22,
  SEARCH_WINDOW_GROWTH = 16,
  COMPACT_HOST_TILE_BYTES = 128 << 10,
  COMPACT_GPU_THREADS = 256,
  COMPACT_GPU_BYTES_EACH = 128, // of a tile, for each thread
  COMPACT_GPU_BATCHES = 2,      // in which a thread loads them
  COMPACT_GPU_RESIDENT = 6,
};

// ---- Folding by an operation of the user's, and by key. Xeon and H100 ----
enum {
  TREE_TILED_FROM = 1 << 14,       // elements; for fewer, the tiled kernels would not repay their compiling
  TREE_TILED_MOST_BYTES = 32,      // of a total
  TREE_HOST_TILE_BYTES = 64 << 10, // of a scan's terms
  TREE_HOST_EAGER_TRIES = 2000,    // of a thread that waits for its turn, before it yields its core
  TREE_GPU_REDUCE_THREADS = 256,
  TREE_GPU_TILE_BYTES = 16 << 10, // of a scan's terms
  TREE_GPU_FEW_HEADS = 64,        // among 512 elements; the keys of so few are put aside, and not gathered later
  TREE_GPU_LEVEL_THREADS = 64,    // above the tiles
};

// ---- Copies between ordinary host memory and a GPU, through pinned buffers. Xeon and H100 ----
enum {
  PINNED_COPY_FROM_BYTES = 4 << 20,    // a smaller copy is left to the driver
  PINNED_COPY_PIECES = 4,              // a copy is cut into at least this many,
  PINNED_COPY_PIECE_BYTES = 16 << 20,  // of at most this size; a device keeps pinned memory for two
  PINNED_COPY_CLAIM_BYTES = 128 << 10, // what a thread takes of a piece at a time
};

// ---- Sorting on a GPU. H200 ----
enum {
  RADIX_COUNT_THREADS = 512,
  RADIX_COUNT_ITEMS = 8,
  RADIX_PASS_THREADS = 384,
  RADIX_PASS_ITEMS = 20, // for each thread; fewer if they take over 4 bytes of scratch memory
  // Of every four keys, this many find their peers by ballots, and the rest through scratch memory. That shares the
  // work between two units of the chip.
  RADIX_PASS_VOTES = 1,
  RADIX_PASS_LOOK_BACK = 4,
  RADIX_PASS_RESIDENT = 3,
  MERGE_GPU_STEP = 16, // the elements that one iteration merges
};

// ---- Sorting keys with values on a GPU. H100 ----
enum {
  RADIX_PAIRS_ITEMS = 36, // for each thread, of 4-byte keys and values, if shared memory allows
  RADIX_PAIRS_LOOK_BACK = 1,
  RADIX_PAIRS_RESIDENT = 2,
  RADIX_STAGED_VALUE_BYTES = 8, // a larger value is gathered, and does not go through scratch memory
};

// ---- Sorting on a CPU. Xeon ----
enum {
  RADIX_HOST_PART = 1 << 15, // the fewest keys that are worth a thread
  RADIX_HOST_BUCKET_BYTES = 2 << 20,
  MERGE_HOST_STEP = 4096,
};

// ---- Scatters. Xeon and H100 ----
enum {
  SCATTER_COPIES_MIB = 512,         // for all of a CPU's private copies
  SCATTER_FEW_CELLS = 1 << 16,      // in those, which are always worth adding up
  SCATTER_CELLS_AN_ATOMIC = 16,     // that can be added up in the time of one atomic
  SCATTER_LOOP_ADDITIONS = 16,      // for each item of a body that has a loop
  SCATTER_SHARED_BYTES = 40 << 10,  // for a GPU block's copies
  SCATTER_ADDITIONS_A_CELL = 256,   // that repay those
  SCATTER_QUEUE = 32,               // additions with `max` that wait for their cells, on a CPU. Zen 3
  SCATTER_UNQUEUED_BYTES = 1 << 20, // of cells that are near enough not to wait for
  SCATTER_SPARSE_TERMS = 2,         // for each of a thread's cells, up to which a larger copy is kept in segments
  SCATTER_SEGMENT_CELLS = 2048,     // 1024 to 8192 are about as fast
};

// ---- Exact sums. Zen 3, and an H200's limits ----
enum {
  MOST_HELD_TERMS = 8, // of one item, each of which takes a GPU's thread a batch of registers
  MOST_WINDOWS = 32,   // each of which takes 560 bytes of a GPU block's shared memory
};

// ---- The profiler's samples of short GPU launches. H200 ----
enum {
  SAMPLE_EVERY_NS = 600000,   // a pair of stamps then costs about a hundredth of the work between two samples
  SAMPLE_LONGEST_PERIOD = 64, // in launches
  SAMPLE_FIRST_LAUNCHES = 3,  // of a label, which are all timed
};

#endif
