// Team kernels on a CPU. A unit is one team; or, in a reduction, a run of teams through which each member keeps its
// accumulator.

#if KPL_FIBRES
typedef struct kpl_team {
  const void *const *context;
  kpl_index index;
  kpl_acc *accs;
} kpl_team;

static void kpl_member(void *pointer, int rank) {
  const kpl_team *team = pointer;
  void *const *kpl_pointers = (void *const *)team->context + 1;
  const kpl_params *kpl_p = team->context[0];
  const int kpl_worker = 0; // the pointers are this thread's already
  kpl_index index = team->index;
  index.kpl_is[1] = kpl_crew.kpl_rank = rank;
  kpl_item(kpl_p KPL_UNPACK, index, team->accs + rank, false);
}

KPL_COLD void kpl_report_stall(const kpl_plan *plan, int outcome, int64_t league_rank) {
  if (KPL_SWAP_IF(&plan->counters->culprit, 0, 1)) return;
  const struct kpl_site site = outcome > 0 ? kpl_crew.sites[outcome % KPL_SITES] : (struct kpl_site){"", outcome};
  plan->fault->kind = outcome > 0 ? KPL_BAD_BARRIER : KPL_BAD_FIBRES;
  plan->fault->line = site.line;
  plan->fault->iteration[0] = league_rank;
  __builtin_strncpy(plan->fault->file, site.file, sizeof plan->fault->file - 1);
}
#endif

KPL_INLINE bool kpl_run_team(KPL_CONTEXT, kpl_index index, kpl_acc *accs) {
#if KPL_FIBRES
  const void *const context[] = {KPL_PASS};
  kpl_team team = {context, index, accs};
  kpl_crew.wait = kpl_p->plan.fibres->wait;
  const int outcome = kpl_p->plan.fibres->run(KPL_TEAM_SIZE, kpl_member, &team);
  if (outcome) kpl_report_stall(&kpl_p->plan, outcome, index.kpl_is[0]);
  return !outcome;
#else
  KPL_NO_UNROLL
  for (int rank = 0; rank < KPL_TEAM_SIZE; rank++) {
    index.kpl_is[1] = rank;
#if KPL_TEAM_SIZE > 1
    kpl_crew.kpl_rank = rank;
#endif
    kpl_item(KPL_PASS, index, accs + rank, false);
  }
  return true;
#endif
}

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE) {
  const kpl_plan *plan = &kpl_p->plan;
  char *scratch = plan->scratch + worker * (plan->scratch_bytes[0] + plan->scratch_bytes[1]);
  kpl_index index = {{0}, plan->count, {scratch, scratch + plan->scratch_bytes[0]}};
  KPL_EACH_UNIT(unit) {
#if KPL_WIDE
    kpl_acc *accs = (kpl_acc *)plan->partials + unit * KPL_TEAM_SIZE;
#else
    kpl_acc accs[KPL_TEAM_SIZE];
#endif
#if KPL_REDUCES
    for (int rank = 0; rank < KPL_TEAM_SIZE; rank++) kpl_init(&accs[rank]);
#endif
    const int64_t each = KPL_REDUCES ? plan->each : 1, last = kpl_least((unit + 1) * each, plan->count);
    for (index.kpl_is[0] = unit * each; index.kpl_is[0] < last; index.kpl_is[0]++)
      if (!kpl_run_team(KPL_PASS, index, accs)) return;
#if KPL_REDUCES && !KPL_WIDE
    kpl_tree(accs, KPL_TEAM_SIZE);
    kpl_deliver(plan, unit, accs);
#endif
  }
}
