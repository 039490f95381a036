// How a thread leaves a kernel from the middle of an item, for a kpl_abort that cannot simply return.
//
// On a GPU the others would go on to use what it never wrote, perhaps as an index. So it marks its block, and they
// follow it out after their next barrier or collective.
// needs: builtins/faults.h

#if KPL_ON_GPU
__shared__ struct {
  kpl_fault *fault;
  kpl_counters *counters;
  const void *origin;
  unsigned is_left;
} kpl_block;

KPL_INLINE void kpl_begin_block(const kpl_plan *plan) {
  if (KPL_THREAD == 0) {
    kpl_block.fault = plan->fault;
    kpl_block.counters = plan->counters;
    kpl_block.origin = plan->origin;
    kpl_block.is_left = 0;
  }
  __syncthreads();
}
#define KPL_BEGIN_BLOCK(p) kpl_begin_block(&(p)->plan)

KPL_INLINE void kpl_leave() {
  KPL_FETCH(or, &kpl_block.counters->faults, 1u);
  KPL_FETCH(or, &kpl_block.is_left, 1u);
  __threadfence_system();
  KPL_EXIT_THREAD();
}

KPL_INLINE void kpl_follow_leavers() {
  if (*(volatile unsigned *)&kpl_block.is_left) KPL_EXIT_THREAD();
}
#define KPL_FOLLOW_LEAVERS() kpl_follow_leavers()
#define KPL_REPORTING kpl_block

#else
#define kpl_leave() kpl_abandon()
#define KPL_REPORTING (*kpl_checks.plan)
#endif
