// The indices of the item that each thread is running, for code that is not given them, such as a library's.

#if KPL_ON_GPU
// A member knows its own rank. Shared memory may not have room for that too.
enum { KPL_KEPT_INDICES = KPL_TEAMS ? 1 : KPL_RANK };
__shared__ int64_t kpl_current[KPL_KEPT_INDICES][KPL_THREADS];
#define KPL_CURRENT(d) kpl_current[d][KPL_THREAD]
#else
enum { KPL_KEPT_INDICES = KPL_RANK };
static __thread int64_t kpl_current[KPL_RANK];
#define KPL_CURRENT(d) kpl_current[d]
#endif

KPL_INLINE void kpl_keep_current(const int64_t *indices) {
  KPL_UNROLL
  for (int d = 0; d < KPL_KEPT_INDICES; d++) KPL_CURRENT(d) = indices[d];
}
