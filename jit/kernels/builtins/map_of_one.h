// The functions of one hash map, which probe its slots in turn from the key's hash. This is pasted once for each map,
// with KPL_M giving its prefix to a name, and with the types KPL_M_KEY and, unless it is a set, KPL_M_VALUE.
//
// A thread claims a slot by its state, writes the key and the value, and then makes it live. Another that comes with
// the same hash waits for that, so whoever learns that a key is there also sees its value.

typedef struct {
  unsigned kpl_state;
  KPL_M_KEY kpl_key;
#ifdef KPL_M_VALUE
  KPL_M_VALUE kpl_value;
#endif
} KPL_M(slot);

KPL_INLINE unsigned KPL_M(state_of)(KPL_M(slot) * slot, unsigned tag) {
  unsigned state;
  while ((state = KPL_PEEK(slot->kpl_state)) == (tag | KPL_SLOT_WRITING) && KPL_MAPS_CHANGE) kpl_pause();
  return state;
}

KPL_INLINE bool KPL_M(holds)(KPL_M(slot) * slot, unsigned state, unsigned tag, KPL_M_KEY key) {
  if ((state & ~KPL_SLOT_PHASE) != tag) return false;
  if (KPL_MAPS_CHANGE) kpl_after_hearing();
  return KPL_PEEK(slot->kpl_key) == key;
}

KPL_INLINE int64_t KPL_M(find)(KPL_M(slot) * slots, int64_t mask, KPL_M_KEY key) {
  const uint64_t hash = kpl_scramble(key);
  const unsigned tag = (unsigned)(hash >> 32) & ~KPL_SLOT_PHASE;
  for (int probes = 0; probes < KPL_MOST_PROBES; probes++) {
    const int64_t at = (hash + probes) & mask;
    const unsigned state = KPL_M(state_of)(&slots[at], tag);
    if (!state) break;
    if (KPL_M(holds)(&slots[at], state, tag, key)) return state == (tag | KPL_SLOT_LIVE) ? at : -1;
  }
  return -1;
}

KPL_INLINE int KPL_M(erase)(KPL_M(slot) * slots, int64_t mask, int64_t *counts, KPL_M_KEY key) {
  const int64_t at = KPL_M(find)(slots, mask, key);
  if (at < 0) return false;
  const unsigned tag = KPL_PEEK(slots[at].kpl_state) & ~KPL_SLOT_PHASE, live = tag | KPL_SLOT_LIVE;
  if (KPL_SWAP_IF(&slots[at].kpl_state, live, tag | KPL_SLOT_ERASED) != live) return false;
  kpl_change_count(counts, kpl_own_shard(), KPL_SHARD_USED, -1);
  kpl_change_count(counts, kpl_own_shard(), KPL_SHARD_ERASED, 1);
  return true;
}

// A thread that has claimed a slot goes round once more before it returns. Otherwise a GPU whose lanes run in step
// could put off its writes until the loop is over, while its neighbour waits for them inside.
KPL_INLINE int KPL_M(insert)(KPL_M(slot) * slots, int64_t mask, int64_t *counts, int64_t capacity, KPL_M_KEY key,
#ifdef KPL_M_VALUE
                             KPL_M_VALUE value
#else
                             int unused
#endif
) {
  const uint64_t hash = kpl_scramble(key);
  const unsigned tag = (unsigned)(hash >> 32) & ~KPL_SLOT_PHASE;
  int outcome = KPL_UNDECIDED;
  for (int probes = 0; probes < KPL_MOST_PROBES;) {
    KPL_M(slot) *slot = &slots[(hash + probes) & mask];
    const unsigned state = KPL_M(state_of)(slot, tag);
    if (outcome != KPL_UNDECIDED) return outcome;
    if (state && !KPL_M(holds)(slot, state, tag, key)) {
      probes++;
    } else if (state == (tag | KPL_SLOT_LIVE)) {
      return KPL_WAS_THERE;
    } else if (counts[KPL_MAP_WAS_FULL] && kpl_find_room(counts, capacity) < 0) {
      kpl_after_hearing(); // whoever took the last of the room may have come with this key
      if (KPL_PEEK(slot->kpl_state) == state) return KPL_REFUSED;
    } else if (KPL_SWAP_IF(&slot->kpl_state, state, tag | KPL_SLOT_WRITING) == state) {
      outcome = kpl_take_room(counts, capacity) ? KPL_ADDED : KPL_REFUSED;
      const int more_erased = (outcome == KPL_REFUSED) - (state != 0);
      if (more_erased) kpl_change_count(counts, kpl_own_shard(), KPL_SHARD_ERASED, more_erased);
      slot->kpl_key = key;
#ifdef KPL_M_VALUE
      slot->kpl_value = value;
#endif
      kpl_before_telling();
      *(volatile unsigned *)&slot->kpl_state = tag | (outcome == KPL_ADDED ? KPL_SLOT_LIVE : KPL_SLOT_ERASED);
    }
  }
  return KPL_REFUSED;
}

#undef KPL_M
#undef KPL_M_KEY
#undef KPL_M_VALUE
