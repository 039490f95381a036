// What checked mode and kpl_abort share. The first thread to find a fault describes it for the engine. A CPU's thread
// can leave the kernel from any depth, by a long jump.

KPL_INLINE kpl_fault *kpl_describe(kpl_fault *fault, int kind, const char *file, int line) {
  fault->kind = kind;
  fault->line = line;
  unsigned length = 0;
  for (; file[length] && length < sizeof fault->file - 1; length++) fault->file[length] = file[length];
  fault->file[length] = 0;
  return fault;
}

KPL_INLINE void kpl_place(kpl_fault *fault, const int64_t *iteration) {
  for (int d = 0; d < KPL_RANK; d++) fault->iteration[d] = iteration[d];
  fault->placed = 1;
}

// True for one caller, until the engine has reported that fault. `thread` is not 0.
KPL_INLINE bool kpl_is_first(kpl_counters *counters, unsigned long long thread) {
  return !*(volatile unsigned long long *)&counters->culprit && !KPL_SWAP_IF(&counters->culprit, 0ull, thread);
}

#if KPL_CHECKED || KPL_LEAVES
#define KPL_GIVES_UP(p) (*(volatile uint32_t *)&(p)->plan.counters->faults != 0)
#endif

#if !KPL_ON_GPU && (KPL_CHECKED || KPL_LEAVES)
static __thread struct {
  const kpl_plan *plan;
  void *exit[5];
} kpl_checks;
#define KPL_BEGIN_CHECKS(p)     \
  kpl_checks.plan = &(p)->plan; \
  if (KPL_GIVES_UP(p) || __builtin_setjmp(kpl_checks.exit)) return

KPL_COLD __attribute__((noreturn)) void kpl_abandon(void) {
  KPL_FETCH(add, &kpl_checks.plan->counters->faults, 1);
  __builtin_longjmp(kpl_checks.exit, 1);
}
#endif
