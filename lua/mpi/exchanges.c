// An exchange posts all its receives and sends at once, with no envelopes, so that MPI can move them while the script
// computes. They have a communicator to themselves, on which the nth message from a peer belongs to the nth exchange
// with that peer. Its tag is a hash of the exchange's words, so a wrong one shows by its tag or its length.
//
// A peer that will never send cannot make the wait hang. If it has ended, its farewell says how many exchanges it
// started. If it refused its own call, it sends an empty message in its place. And it does the same if a reminder from
// the waiting rank finds it at a meeting that the waiting rank has yet to reach.
#include "lua/mpi/exchanges.h"
#include "base/util.h"

#include <stdlib.h>

enum { DECLINED_TAG, AT_MEETING_TAG, FIRST_HASH_TAG, LAST_HASH_TAG = 32767 };
enum { REMINDER_NS = 200000000 };

// An exchange's traffic with one peer.
typedef struct leg {
  int peer, bytes;
  uint64_t number; // of the exchange among those with this peer, from 1
  MPI_Request receive, send;
} leg;

struct exchange {
  struct exchange *next;
  int tag, count;
  bool is_stand_in; // no script waits for it
  trouble trouble;  // the first; or empty
  char words[WORDS_SIZE], place[WORDS_SIZE];
  leg legs[];
};

typedef struct neighbour {
  uint64_t started; // exchanges with it
  notice latest;
  envelope reminder; // the one that is being sent to it
  MPI_Request reminding;
} neighbour;

static MPI_Comm channel;
static neighbour *neighbours; // by rank
static exchange *unfinished;
static bool is_reminded;

void open_exchanges(void) {
  MPI_Comm_dup(world.envelopes, &channel);
  MPI_Comm_set_errhandler(channel, MPI_ERRORS_RETURN); // for a message that is too long
  neighbours = allocate(world.size * sizeof *neighbours);
  for (int rank = 0; rank < world.size; rank++) neighbours[rank] = (neighbour){.reminding = MPI_REQUEST_NULL};
}

uint64_t exchanges_with(int peer) { return neighbours[peer].started; }

void note_exchanges(int peer, const notice *notice) {
  neighbours[peer].latest = *notice;
  is_reminded |= !notice->is_farewell;
}

// ---- Starting ----

static void note_trouble(exchange *exchange, int peer, const char *deed) {
  if (!*exchange->trouble.text) (void)FAIL(&exchange->trouble, "rank %d %s", peer, deed);
}

static exchange *post(const exchange_part *parts, int count, int tag) {
  exchange *made = allocate(sizeof *made + count * sizeof(leg));
  *made = (exchange){.next = unfinished, .tag = tag, .count = count};
  unfinished = made;
  for (int n = 0; n < count; n++) {
    const exchange_part *part = &parts[n];
    leg *leg = &made->legs[n];
    *leg = (struct leg){part->peer, part->bytes, ++neighbours[part->peer].started, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (MPI_Irecv(part->received, part->bytes, MPI_BYTE, part->peer, MPI_ANY_TAG, channel, &leg->receive))
      MPI_Abort(channel, 1);
  }
  for (int n = 0; n < count; n++)
    if (MPI_Isend(parts[n].sent, parts[n].bytes, MPI_BYTE, parts[n].peer, tag, channel, &made->legs[n].send))
      MPI_Abort(channel, 1);
  return made;
}

exchange *start_exchange(const exchange_part *parts, int count, const char *words, const char *place) {
  exchange *made = post(parts, count, FIRST_HASH_TAG + (int)(hash_of(words) % (LAST_HASH_TAG + 1 - FIRST_HASH_TAG)));
  snprintf(made->words, sizeof made->words, "%s", words);
  snprintf(made->place, sizeof made->place, "%s", place);
  return made;
}

static void stand_in(int peer, int tag) { post(&(exchange_part){.peer = peer}, 1, tag)->is_stand_in = true; }

void decline_exchange(int peer) { stand_in(peer, DECLINED_TAG); }

void answer_reminders(void) {
  if (!is_reminded) return;
  is_reminded = false;
  for (int peer = 0; peer < world.size; peer++) {
    const notice *reminder = &neighbours[peer].latest;
    if (reminder->is_farewell || reminder->exchanges <= neighbours[peer].started) continue;
    if (reminder->meetings < world.meetings)
      stand_in(peer, AT_MEETING_TAG);
    else
      is_reminded = true; // it may yet be held up by a later meeting
  }
}

// ---- Finishing ----

static void judge(exchange *exchange, const leg *leg, int code, const MPI_Status *status) {
  int bytes = -1;
  if (code == MPI_SUCCESS) MPI_Get_count(status, MPI_BYTE, &bytes);
  if (bytes == leg->bytes && status->MPI_TAG == exchange->tag) return;
  char deed[2 * WORDS_SIZE];
  snprintf(deed, sizeof deed, "gave other views, or another grid: this rank gave %s", exchange->words);
  note_trouble(exchange, leg->peer,
               bytes == 0 && status->MPI_TAG == DECLINED_TAG     ? "could not start this exchange"
               : bytes == 0 && status->MPI_TAG == AT_MEETING_TAG ? "is in a collective call, and not in this exchange"
                                                                 : deed);
}

static bool has_come(exchange *exchange, leg *leg) {
  if (leg->receive == MPI_REQUEST_NULL) return true;
  const notice *latest = &neighbours[leg->peer].latest;
  if (latest->is_farewell && latest->exchanges < leg->number) {
    MPI_Cancel(&leg->receive);
    MPI_Wait(&leg->receive, MPI_STATUS_IGNORE);
    note_trouble(exchange, leg->peer, "has ended without making this exchange");
    return true;
  }
  int done = 0;
  MPI_Status status;
  const int code = MPI_Test(&leg->receive, &done, &status);
  if (code == MPI_SUCCESS && !done) return false;
  leg->receive = MPI_REQUEST_NULL;
  judge(exchange, leg, code, &status);
  return true;
}

static bool is_complete(exchange *exchange) {
  bool complete = true;
  for (leg *leg = exchange->legs; leg < exchange->legs + exchange->count; leg++) {
    complete &= has_come(exchange, leg);
    complete &= are_done(&leg->send, 1);
  }
  return complete;
}

static void remind(const leg *leg) {
  neighbour *peer = &neighbours[leg->peer];
  if (leg->receive == MPI_REQUEST_NULL || peer->latest.is_farewell || !are_done(&peer->reminding, 1)) return;
  peer->reminder = (envelope){.notice = {false, world.meetings, leg->number}};
  MPI_Isend(&peer->reminder, sizeof(envelope), MPI_BYTE, leg->peer, NOTICE_TAG, world.envelopes, &peer->reminding);
}

static void complete(exchange *exchange) {
  bool has_reminded = false;
  for (const int64_t start = monotonic_ns(); !is_complete(exchange); look_around(start)) {
    if (has_reminded || monotonic_ns() - start < REMINDER_NS) continue;
    for (int n = 0; n < exchange->count; n++) remind(&exchange->legs[n]);
    has_reminded = true;
  }
}

bool finish_exchange(exchange *finished, trouble *trouble) {
  complete(finished);
  const bool good = !*finished->trouble.text || FAIL(trouble, "%s", finished->trouble.text);
  for (exchange **link = &unfinished; *link;) {
    exchange *each = *link;
    if (each == finished || (each->is_stand_in && is_complete(each))) {
      *link = each->next;
      free(each);
    } else {
      link = &each->next;
    }
  }
  return good;
}

// A stand-in has no memory to wait for, but MPI must not end before its messages do.
void settle_exchanges(void) {
  if (!is_open()) return;
  const bool is_ending = world.ended == world.size;
  for (exchange *each = unfinished; each; each = each->next)
    if (is_ending || !each->is_stand_in) complete(each);
}

bool check_all_finished(trouble *trouble) {
  for (const exchange *each = unfinished; each; each = each->next)
    if (!each->is_stand_in) return FAIL(trouble, "%sthe script ended without waiting for this exchange", each->place);
  return true;
}

void discard_exchange(void) {
  int found = 0, bytes = 0;
  MPI_Status from;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, channel, &found, &from);
  if (!found) return;
  MPI_Get_count(&from, MPI_BYTE, &bytes);
  void *data = allocate(bytes);
  MPI_Recv(data, bytes, MPI_BYTE, from.MPI_SOURCE, from.MPI_TAG, channel, MPI_STATUS_IGNORE);
  free(data);
}
