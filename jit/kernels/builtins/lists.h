// Lists of numbers and of views, as arguments.
// needs: builtins/spans.h

// `k`, which in checked mode must be below `count`. `list` numbers the argument.
#if KPL_CHECKED
KPL_INLINE int64_t kpl_item_of(int list, int64_t count, int64_t k, const char *file, int line) {
  const int64_t first = 0;
  return kpl_inside(list, 1, &k, &first, &count, 0, file, line) ? k : 0;
}
#define KPL_ITEM(list, count, k) kpl_item_of(list, count, KPL_INDEX(k), __FILE__, __LINE__)
#else
#define KPL_ITEM(list, count, k) KPL_INDEX(k)
#endif
