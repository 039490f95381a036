// The functions of one reducer, for host/team_loops.h. This is pasted once for each, with KPL_R giving its prefix to a
// name, and with KPL_R_FIELDS listing its numbers if each is to have an array of lanes.

#define KPL_R_ARRAY(name, path) __typeof__(((KPL_R(acc) *)0)->kpl_v path) name[KPL_R(lanes)];
#define KPL_R_LOAD(name, path) (*value) path = store->name[lane];
#define KPL_R_SAVE(name, path) store->name[lane] = (*value)path;

#ifdef KPL_R_FIELDS
typedef struct __attribute__((aligned(64))) {
  KPL_R_FIELDS(KPL_R_ARRAY)
} KPL_R(store);
KPL_INLINE void KPL_R(get)(const KPL_R(store) * store, int64_t lane, KPL_R(type) * value){
    KPL_R_FIELDS(KPL_R_LOAD)} KPL_INLINE void KPL_R(put)(KPL_R(store) * store, int64_t lane, KPL_R(type) * value) {
  KPL_R_FIELDS(KPL_R_SAVE)
}
#else
typedef struct {
  KPL_R(acc) accs[KPL_R(lanes)];
} KPL_R(store);
KPL_INLINE void KPL_R(get)(const KPL_R(store) * store, int64_t lane, KPL_R(type) * value) {
  memcpy(value, &store->accs[lane], sizeof *value);
}
KPL_INLINE void KPL_R(put)(KPL_R(store) * store, int64_t lane, KPL_R(type) * value) {
  memcpy(&store->accs[lane], value, sizeof *value);
}
#endif

// ---- Reductions ----

KPL_INLINE void KPL_R(fill)(KPL_R(store) * store, int count) {
  KPL_R(type) identity;
  KPL_R(clear)(&identity);
  for (int lane = 0; lane < count; lane++) KPL_R(put)(store, lane, &identity);
}

// A constant count makes for better code, here and below.
KPL_INLINE void KPL_R(clear_lanes)(KPL_R(store) * store, kpl_part part) {
  if (part.used > KPL_AT_MOST(part.lanes / part.threads, 8))
    KPL_R(fill)(store, part.lanes / part.threads);
  else
    KPL_R(fill)(store, KPL_AT_MOST(part.lanes / part.threads, 8));
}

KPL_INLINE void KPL_R(join_halves)(KPL_R(store) * store, int half, int count) {
#pragma GCC ivdep
  for (int64_t lane = 0; lane < count; lane++) {
    KPL_R(acc) left, right;
    KPL_R(get)(store, lane, &left.kpl_v);
    KPL_R(get)(store, lane + half, &right.kpl_v);
    KPL_R(join)(&left, &right);
    KPL_R(put)(store, lane, &left.kpl_v);
  }
}

KPL_INLINE void KPL_R(conclude)(KPL_R(store) * store, kpl_part part, KPL_R(type) * value, bool of_team, int site,
                                const char *file, int line) {
  const int most = part.lanes / part.threads;
  if (part.used == most && sizeof *value <= 8) {
    KPL_UNROLL
    for (int level = 7; level >= 0; level--)
      if (1 << level < most) KPL_R(join_halves)(store, 1 << level, 1 << level);
  } else {
    for (int used = part.used, half; used > 1; used = half) {
      half = 1 << (31 - __builtin_clz(used - 1));
      KPL_R(join_halves)(store, half, used - half);
    }
  }
  KPL_R(acc) own;
  KPL_R(get)(store, 0, &own.kpl_v);
  void *place = &own;
  KPL_R(acc) **all = (KPL_R(acc) **)KPL_GATHER(&place, of_team, site, file, line);
  if (all && of_team && KPL_TEAM_SIZE > 1) {
    for (int half = part.threads / 2; half > 0; half /= 2)
      for (int rank = 0; rank < half && rank + half < part.count; rank++) KPL_R(join)(all[rank], all[rank + half]);
    for (int rank = 1; rank < KPL_TEAM_SIZE; rank++) *all[rank] = own;
  }
  memcpy(value, &own, sizeof own);
}

// ---- Scans. Member 0 does all the joins ----

KPL_INLINE void KPL_R(scan_terms)(KPL_R(scan) * scan, KPL_R(type) * value, int64_t done, int64_t count, bool of_team,
                                  int site, const char *file, int line) {
  KPL_R(acc) own;
  memcpy(&own, value, sizeof own);
  void *place = &own;
  KPL_R(acc) **all = (KPL_R(acc) **)KPL_GATHER(&place, of_team, site, file, line);
  for (int rank = 0; all && rank < KPL_TAKING_PART(KPL_R(lanes), of_team) && done + rank < count; rank++) {
    const KPL_R(acc) term = *all[rank];
    *all[rank] = scan->kpl_earlier_groups;
    KPL_R(join)(all[rank], &scan->kpl_own_group);
    KPL_R(join)(&scan->kpl_own_group, &term);
    if ((uint64_t)(done + rank + 1) % KPL_SCAN_GROUP) continue;
    KPL_R(join)(&scan->kpl_earlier_groups, &scan->kpl_own_group);
    KPL_R(start)(&scan->kpl_own_group, 0);
  }
  memcpy(value, &own, sizeof own);
}

KPL_INLINE void KPL_R(scan_total)(KPL_R(scan) * scan, KPL_R(type) * value, int64_t count, bool of_team, int site,
                                  const char *file, int line) {
  KPL_R(acc) own = scan->kpl_earlier_groups;
  if (count > 0 && count % KPL_SCAN_GROUP) KPL_R(join)(&own, &scan->kpl_own_group);
  void *place = &own;
  KPL_R(acc) **all = (KPL_R(acc) **)KPL_GATHER(&place, of_team, site, file, line);
  for (int rank = 1; all && of_team && rank < KPL_TEAM_SIZE; rank++) *all[rank] = own;
  memcpy(value, &own, sizeof own);
}

#undef KPL_R
#undef KPL_R_FIELDS
