// What a kernel does with lists, and what lists and maps share. Each such argument defines macros that end in its name.
// needs: builtins/abort.h builtins/lists.h

// Counts what the first container to fill up could not take. False for any other container.
KPL_COLD bool kpl_count_refusal(kpl_counters *counters, const void *container) {
  const unsigned long long own = (unsigned long long)container;
  unsigned long long first = *(volatile unsigned long long *)&counters->crowded;
  if (!first) first = KPL_SWAP_IF(&counters->crowded, 0ull, own);
  if (first && first != own) return false;
  KPL_FETCH(add, &counters->refused, 1ull);
  return true;
}

// The item goes on, so that the launch learns how much room it needs.
#define KPL_FIND_NO_ROOM(n, capacity)                                                                       \
  if (kpl_count_refusal(kpl_p->plan.counters, kpl_p->kpl_counts##n)) {                                      \
    KPL_ON_FIRST_FAULT(KPL_NO_ROOM, "", __FILE__, __LINE__, kpl_f->view = n, kpl_f->extent[0] = (capacity)) \
  }

#define KPL_LIST_CAPACITY(n) kpl_p->kpl_arg##n[0][1]
#define KPL_LIST_LENGTH(n, count) kpl_least(count, KPL_LIST_CAPACITY(n))

#define KPL_PUSH(n, list, x)                                                                 \
  (void)KPL_EXPRESSION_BEGIN const kpl_typeof(kpl_view##n) kpl_pushed = x;                   \
  const int64_t kpl_last = KPL_FETCH(add, (unsigned long long *)kpl_p->kpl_counts##n, 1ull); \
  if (kpl_last < KPL_LIST_CAPACITY(n))                                                       \
    KPL_ASSIGNED(1, kpl_p##n[kpl_last], kpl_pushed);                                         \
  else                                                                                       \
    KPL_FIND_NO_ROOM(n, KPL_LIST_CAPACITY(n))                                                \
  list.kpl_extent[0] = kpl_view##n.kpl_extent[0] = KPL_LIST_LENGTH(n, kpl_last + 1);         \
  KPL_EXPRESSION_END(0)

#define kpl_push(list, ...) kpl_push_to_##list((__VA_ARGS__))
