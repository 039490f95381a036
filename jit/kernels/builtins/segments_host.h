// A CPU thread's copy of a scatter with `max`, where it would miss the caches and most of its cells would get few
// terms or none. It is cut into *segments* that fit a core's cache, and each starts *sparse*: its memory holds a
// list of terms, which grows at one place. A list that fills is added up into cells, and the segment is then *dense*.
//
// After the cells comes a spare segment, in which lists are added up; a thread's stack may be too small for that. The
// copy ends with each segment's count of listed terms, the first segment's last. A full count means dense.
// provides: kpl_spare_segment kpl_sum_segment
// needs: builtins/long_sums.h

KPL_INLINE uint32_t *kpl_count_of_segment(char *copy, int64_t bytes, uint64_t segment) {
  return (uint32_t *)(copy + bytes) - 1 - segment;
}

// The spare segment is all zeros, and the caller must leave it so.
KPL_INLINE kpl_word_pair *kpl_spare_segment(char *copy, int64_t bytes) {
  const int64_t segments = bytes / (int64_t)(KPL_SEGMENT_CELLS * sizeof(kpl_word_pair) + sizeof(uint32_t));
  return (kpl_word_pair *)copy + (segments - 1) * KPL_SEGMENT_CELLS;
}

// Each list starts elsewhere in its segment, and wraps round, so that their ends do not share a set of the cache.
KPL_INLINE kpl_word_pair *kpl_listed_term(kpl_word_pair *cells, uint64_t segment, uint32_t nth) {
  enum { STAGGER = 17 * 4 }; // an odd number of cache lines, of 4 terms each
  return cells + (nth + STAGGER * segment) % KPL_SEGMENT_CELLS;
}

// Adds a list to `sums`, and clears it. A term needs only 32 bits of its high word, so the others hold its cell.
KPL_INLINE void kpl_take_list(kpl_word_pair *sums, kpl_word_pair *cells, uint64_t segment, uint32_t count) {
  for (uint32_t nth = 0; nth < count; nth++) {
    kpl_word_pair *const listed = kpl_listed_term(cells, segment, nth);
    const kpl_word_pair term = {listed->low, (uint64_t)(int32_t)listed->high};
    kpl_add_pair(sums + (listed->high >> 32), term);
    listed->low = listed->high = 0;
  }
}

// Adds cells to `sums`, and clears them.
KPL_INLINE void kpl_take_cells(kpl_word_pair *sums, kpl_word_pair *cells) {
  for (int n = 0; n < KPL_SEGMENT_CELLS; n++) kpl_add_pair(sums + n, cells[n]), cells[n].low = cells[n].high = 0;
}

#if !KPL_ON_GPU
static __attribute__((noinline, unused)) void kpl_make_dense(char *copy, int64_t bytes, uint64_t segment) {
  kpl_word_pair *const cells = (kpl_word_pair *)copy + segment * KPL_SEGMENT_CELLS;
  kpl_word_pair *const spare = kpl_spare_segment(copy, bytes);
  kpl_take_list(spare, cells, segment, KPL_SEGMENT_CELLS);
  kpl_take_cells(cells, spare);
}

// Does nothing, and gives false, if the cell's segment is dense.
KPL_INLINE bool kpl_list_term(char *copy, int64_t bytes, kpl_word_pair *cell, kpl_word_pair x) {
  enum { AHEAD = 8 };
  const uint64_t number = (uint64_t)((char *)cell - copy) / sizeof *cell;
  const uint64_t segment = number / KPL_SEGMENT_CELLS, place = number % KPL_SEGMENT_CELLS;
  uint32_t *const count = kpl_count_of_segment(copy, bytes, segment);
  const uint32_t nth = *count;
  if (nth == KPL_SEGMENT_CELLS) return false;
  kpl_word_pair *const listed = kpl_listed_term(cell - place, segment, nth);
  __builtin_prefetch(listed + AHEAD, 1);
  listed->low = x.low, listed->high = place << 32 | (uint32_t)x.high;
  *count = nth + 1;
  if (nth + 1 == KPL_SEGMENT_CELLS) kpl_make_dense(copy, bytes, segment);
  return true;
}
#endif

// Adds one segment of every copy to `sums`, and clears them. It gives false if none got a term.
KPL_INLINE bool kpl_sum_segment(kpl_word_pair *sums, char *first, int64_t copies, int64_t bytes, uint64_t segment) {
  bool has_terms = false;
  for (char *copy = first; copy < first + copies * bytes; copy += bytes) {
    uint32_t *const count = kpl_count_of_segment(copy, bytes, segment);
    if (!*count) continue;
    has_terms = true;
    kpl_word_pair *const cells = (kpl_word_pair *)copy + segment * KPL_SEGMENT_CELLS;
    if (*count < KPL_SEGMENT_CELLS)
      kpl_take_list(sums, cells, segment, *count);
    else
      kpl_take_cells(sums, cells);
    *count = 0;
  }
  return has_terms;
}
