// parallel_for on a CPU. A unit is an item of a range, or a tile of an mdrange: a box in its three fastest dimensions.

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE) {
  const kpl_plan *plan = &kpl_p->plan;
  KPL_EACH_UNIT(unit) {
#if KPL_RANK == 1
    kpl_item(KPL_PASS, kpl_locate(plan, unit), NULL, false);
#else
    kpl_digit corner[KPL_RANK + 1] = {0}, at[KPL_RANK + 1];
    int64_t size[3] = {1, 1, 1};
    kpl_split(plan, unit, corner);
    KPL_UNROLL
    for (int n = 0; n < 3 && n < KPL_RANK; n++) {
      corner[n] *= plan->tile[n];
      size[n] = kpl_least(plan->tile[n], plan->extent[KPL_DIMENSION(n)] - corner[n]);
    }
    KPL_UNROLL
    for (int n = 3; n < KPL_RANK; n++) at[n] = corner[n];
    for (int64_t z = 0; z < size[2]; z++)
      for (int64_t y = 0; y < size[1]; y++)
        for (int64_t x = 0; x < size[0]; x++) {
          at[0] = corner[0] + x, at[1] = corner[1] + y, at[2] = corner[2] + z;
          kpl_item(KPL_PASS, kpl_index_from(plan, at), NULL, false);
        }
#endif
  }
}
