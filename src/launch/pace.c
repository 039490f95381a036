// Times a CPU's launches, and decides from that how the next one runs. No decision changes a result.
//
//   light     A launch that would be done before the other threads had woken runs on the calling thread.
//   uneven    If some threads' shares took much longer than the mean, the next launches go in pieces, which idle
//             threads take over. Even launches keep whole shares, which suit the caches and the kernel's loops.
//   crowded   A thread that loses its core to another process keeps the rest waiting for milliseconds. So a space keeps
//             an account of the time that threads have lost, less what they have saved. When that debt is too large,
//             short launches run alone for a multiple of the latest loss, and then the threads get another trial.
#include "src/launch/pace.h"
#include "backends/host/threads.h"
#include "base/tunables.h"

// ---- Light launches ----

static int64_t fork_ns(const kpl_space *space) { return FORK_NS + FORK_NS_EACH * space->facts.concurrency; }

// The longest launch that is light just now.
static int64_t light_ns(const kpl_space *space) { return max64(fork_ns(space), space->root->crowding.stall_ns); }

static int64_t expected_ns(const pace *pace, int64_t items) {
  const double ns = pace->item_ns * (double)items;
  return ns < 1e17 ? (int64_t)ns : (int64_t)1e17; // years, with room to multiply
}

bool is_light(const kpl_space *space, const pace *pace, int64_t items) {
  return space->facts.concurrency == 1 || (pace->item_ns > 0 && expected_ns(pace, items) < light_ns(space));
}

// Waking threads inflates their times, so a launch that is nearly light gets another chance on one thread. That moves
// its data between caches, so each chance comes later than the last.
static bool deserves_retry(const kpl_space *space, pace *pace, int64_t items) {
  if (!is_light(space, pace, items / PROBE_SHARE)) return false;
  if (++pace->retry_wait < (unsigned)PROBE_EVERY << 2 * pace->retries) return false;
  pace->retry_wait = 0;
  pace->retries += pace->retries < PROBE_BACK_OFFS;
  return true;
}

// ---- Estimates ----

static void note_work(pace *pace, int64_t items, int64_t ns) {
  pace->item_ns = (double)max64(ns, 1) / (double)max64(items, 1);
  pace->items = items;
  pace->is_quick = false;
}

// A thread's time includes any in which it had lost its core. So a steady kernel that seems far slower than it was is
// believed only by degrees.
static int64_t believed_alone(const pace *pace, int64_t items, int64_t ns) {
  const bool is_repeat = pace->is_steady && pace->item_ns > 0 && items == pace->items;
  return is_repeat ? min64(ns, BELIEVED_GROWTH * (expected_ns(pace, items) + 1)) : ns;
}

// The same holds for any kernel on several threads, unless every share has slowed.
static int64_t believed_shared(const pace *pace, int64_t items, host_work work) {
  const int64_t most = max64(BELIEVED_GROWTH * expected_ns(pace, items), work.shortest_ns * work.shares);
  const int64_t total = pace->item_ns > 0 ? min64(work.total_ns, most) : work.total_ns;
  return max64(total - WAKING_NS * work.shares, work.shares);
}

// ---- A crowded machine ----

static void end_rest_by(crowding *crowding, int64_t now) {
  if (now >= crowding->rest_end) crowding->stall_ns = 0;
}

bool is_crowded(kpl_space *space) {
  crowding *crowding = &space->root->crowding;
  if (crowding->stall_ns) end_rest_by(crowding, monotonic_ns());
  return crowding->stall_ns != 0;
}

static void settle(crowding *crowding, int64_t start, int64_t end, int64_t work_ns) {
  enum { DEBT_ON_TRIAL = CROWDED_DEBT_NS - CROWDED_TRIAL_NS };
  crowding->debt_ns = max64(crowding->debt_ns + (end - start) - work_ns, 0);
  if (crowding->debt_ns <= CROWDED_DEBT_NS) return;
  crowding->rest_end = end + min64(CROWDED_REST_FACTOR * (crowding->debt_ns - DEBT_ON_TRIAL), CROWDED_LONGEST_REST_NS);
  crowding->stall_ns = min64(end - start, CROWDED_LONGEST_ALONE_NS);
  crowding->debt_ns = DEBT_ON_TRIAL;
}

void note_threads(kpl_space *space, int64_t start, int64_t work_ns) {
  settle(&space->root->crowding, start, monotonic_ns(), work_ns);
}

// ---- Uneven items ----

// A kernel may be launched only once, so one with a loop starts out in pieces.
bool is_uneven(const pace *pace) { return pace->item_ns > 0 ? pace->unevenness >= UNEVEN_FROM : !pace->is_steady; }

// The units of a piece, or 0 for whole shares. Short pieces can slow a kernel's loops, so now and then even an uneven
// kernel runs whole, for the next launch to be compared with.
static int64_t piece_of(const dispatch *dispatch, const pace *pace, int64_t items) {
  if (dispatch->host.grain || !is_uneven(pace) || (pace->item_ns > 0 && pace->trust == 0)) return 0;
  const int64_t threads = dispatch->host.threads, units = dispatch->host.end - dispatch->host.begin;
  const int64_t worthwhile = expected_ns(pace, items) / (threads * PIECE_LEAST_NS);
  const int64_t each = pace->item_ns > 0 ? clamp64(worthwhile, 1, PIECES_EACH) : FIRST_PIECES_EACH;
  if (pace->least_piece && pace->least_piece * threads >= units) return 0;
  return max64(divide_up(units, each * threads), pace->least_piece);
}

// An interrupt makes one share look long too, so only a large excess is believed at once.
static int evidence_of_unevenness(host_work work) {
  const int64_t mean = work.total_ns / work.shares, excess = work.longest_ns - mean;
  if (mean < UNEVEN_LEAST_SHARE_NS || excess < max64(mean / UNEVEN_FRACTION, PIECE_LEAST_NS)) return 0;
  return excess > max64(mean / 2, UNEVEN_SURE_NS) ? UNEVEN_FROM : 1;
}

static void note_balance(pace *pace, int64_t items, bool had_pieces, host_work work, int64_t elapsed_ns) {
  const int evidence = evidence_of_unevenness(work);
  const double whole_ns = pace->whole_item_ns * (double)items;
  pace->whole_item_ns = had_pieces ? 0 : (double)elapsed_ns / (double)items;
  const bool is_lopsided = work.longest_ns > LOPSIDED_FACTOR * (work.total_ns / work.shares);
  pace->trust = !had_pieces ? PIECES_TRUSTED : is_lopsided ? 1 : (int)max64(pace->trust - 1, 0);
  if (had_pieces && whole_ns > 0 && (double)elapsed_ns > whole_ns)
    pace->unevenness = -UNEVEN_DISTRUST; // the pieces cost more than they saved
  else if (evidence)
    pace->unevenness = (int)min64(pace->unevenness + evidence, UNEVEN_MOST);
  else
    pace->unevenness -= pace->unevenness > 0;
}

// ---- Running ----

static void run_here(const dispatch *dispatch, int64_t begin, int64_t end) {
  if (begin < end) ((host_function *)dispatch->function)(dispatch->params, dispatch->pointers, begin, end, 0);
}

// Starts at unit `begin`; those before it took `spent_ns`.
static status run_shared(kpl_space *space, const dispatch *whole, pace *pace, int64_t items, int64_t begin,
                         int64_t spent_ns) {
  dispatch rest = *whole;
  rest.host.begin = begin;
  rest.host.piece = piece_of(&rest, pace, items);
  const int64_t start = monotonic_ns();
  TRY(host_launch(space->queue, &rest, &space->object.engine->error));
  const int64_t end = monotonic_ns(), elapsed = end - start;
  int64_t work_ns = expected_ns(pace, items);
  // To ask the threads takes time, which a short launch can mostly do without.
  const bool is_usual = work_ns > 0 && begin == 0 && !rest.host.piece && elapsed < UNTIMED_FORKS * fork_ns(space);
  if (!is_usual || pace->launches % PROBE_EVERY == 0) {
    const host_work work = host_latest_work(space->queue);
    work_ns = work.shares ? believed_shared(pace, items, work) : elapsed;
    if (work.shares && !rest.host.grain) note_balance(pace, max64(items, 1), rest.host.piece != 0, work, elapsed);
    note_work(pace, items, spent_ns + work_ns);
  }
  settle(&space->root->crowding, start, end, work_ns);
  return OK;
}

// The cost of an item can change with a scalar, so a light launch times its first few units before it commits.
static status run_timed(kpl_space *space, const dispatch *dispatch, pace *pace, int64_t items) {
  const int64_t units = dispatch->host.end, first = divide_up(units, PROBE_SHARE), start = monotonic_ns();
  run_here(dispatch, 0, first);
  int64_t end = monotonic_ns();
  if (first < units) {
    if (end - start >= light_ns(space) / 4) return run_shared(space, dispatch, pace, items, first, end - start);
    run_here(dispatch, first, units);
    end = monotonic_ns();
  }
  end_rest_by(&space->root->crowding, end);
  note_work(pace, items, believed_alone(pace, items, end - start));
  if (end - start >= fork_ns(space)) return OK;
  pace->retries = 0;
  pace->is_quick = pace->is_steady;
  return OK;
}

status run_paced(kpl_space *space, const dispatch *dispatch, pace *pace, int64_t items) {
  if (++pace->launches % QUICK_TIMED_EVERY != 0 && pace->is_quick && items <= pace->items) {
    run_here(dispatch, 0, dispatch->host.end);
    return OK;
  }
  if (dispatch->host.end == 1 || is_light(space, pace, items) || deserves_retry(space, pace, items))
    return run_timed(space, dispatch, pace, items);
  return run_shared(space, dispatch, pace, items, 0, 0);
}
