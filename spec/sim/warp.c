// Shuffles, ballots and warp barriers: which lanes meet, and what each one gets.
//
// In CUDA a call names its lanes, and waits for all of them that have not exited. In HIP it takes the lanes that are
// active, and hardware decides that by rejoining lanes after each branch. Here, lanes meet if they have come by the
// same calls to the same place. Whole groups go first. Failing that, the lanes that are earliest in the code go alone,
// since they may yet catch up with the others. CUDA's __activemask waits for nobody: it names the lanes that have
// stopped at the same place.
#include "warp.h"

enum { MAX_DEPTH = 64 };

#define EACH_LANE(lane, set)                                                                          \
  for (uint64_t lane##_left = (set), lane; lane##_left && ((lane) = __builtin_ctzll(lane##_left), 1); \
       lane##_left &= lane##_left - 1)

// Lists return addresses, innermost first. A frame holds the previous frame and then the return address.
static int call_chain(const sim_thread *thread, uintptr_t chain[MAX_DEPTH]) {
  int depth = 0;
  for (void *const *frame = thread->frame;
       depth < MAX_DEPTH && (uintptr_t)frame - (uintptr_t)thread->stack <= SIM_STACK_BYTES - 2 * sizeof *frame;
       frame = frame[0])
    chain[depth++] = (uintptr_t)frame[1];
  return depth;
}

void sim_locate(sim_thread *thread, void *const *frame) {
  uintptr_t chain[MAX_DEPTH];
  thread->frame = frame;
  thread->place = 0;
  for (int i = call_chain(thread, chain); i-- > 0;) thread->place = (thread->place ^ chain[i]) * 0x9e3779b97f4a7c15u;
}

static bool is_earlier(const sim_thread *a, const sim_thread *b) {
  if (a->place == b->place) return false;
  uintptr_t chain_a[MAX_DEPTH], chain_b[MAX_DEPTH];
  for (int i = call_chain(a, chain_a), j = call_chain(b, chain_b); i-- > 0 && j-- > 0;)
    if (chain_a[i] != chain_b[j]) return chain_a[i] < chain_b[j];
  return false;
}

// The lanes that wait in the same call as this thread.
static uint64_t party_of(const sim_warp *warp, const sim_thread *thread) {
  uint64_t party = 0;
  EACH_LANE(lane, warp->meeting & thread->mask) {
    const sim_thread *other = &warp->lanes[lane];
    if (other->kind == thread->kind && other->mask == thread->mask && other->place == thread->place)
      party |= 1ull << lane;
  }
  return party;
}

static uint64_t holders_of(const sim_warp *warp, uint64_t party, uint64_t value) {
  uint64_t holders = 0;
  EACH_LANE(lane, party) { holders |= (uint64_t)(warp->lanes[lane].value == value) << lane; }
  return holders;
}

static void complete(sim_warp *warp, uint64_t party, enum sim_meeting kind) {
  const uint64_t garbage = SIM_GARBAGE * 0x0101010101010101u;
  const uint64_t votes = kind == SIM_BALLOT || kind == SIM_ACTIVE ? holders_of(warp, party, 1) : 0;
  EACH_LANE(lane, party) {
    sim_thread *thread = &warp->lanes[lane];
    if (kind == SIM_SHUFFLE)
      thread->result = thread->source < 64 && party >> thread->source & 1 ? warp->lanes[thread->source].value : garbage;
    else
      thread->result = kind == SIM_MATCH ? holders_of(warp, party, thread->value) : votes;
  }
  warp->meeting &= ~party;
  warp->ready |= party;
}

bool sim_warp_settle(sim_warp *warp) {
  const sim_thread *earliest = NULL;
  for (uint64_t left = warp->meeting; left;) {
    const sim_thread *thread = &warp->lanes[__builtin_ctzll(left)];
    const uint64_t party = party_of(warp, thread);
    left &= (left - 1) & ~party;
    if (party == (thread->mask & warp->live) || thread->kind == SIM_ACTIVE)
      complete(warp, party, thread->kind);
    else if (!earliest || is_earlier(thread, earliest))
      earliest = thread;
  }
  // A paused lane is still on its way.
  if (earliest && !warp->ready && !warp->paused && !sim_machine.explicit_masks)
    complete(warp, party_of(warp, earliest), earliest->kind);
  return warp->ready != 0;
}
