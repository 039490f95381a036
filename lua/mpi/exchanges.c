// An exchange posts all its receives and sends at once, so that MPI can move them while the script computes. They have
// a communicator to themselves, on which the nth envelope from a peer belongs to the nth exchange with that peer.
//
// Some MPIs write past a buffer that is too short, so a wrong message must match no receive. The tag of its contents is
// therefore a hash of its words and its number. Its envelope shows that it is wrong, and it is then discarded.
//
// A rank that will never make an exchange sends a *stand-in*, an envelope that says why, so that the peer does not
// hang. It does so if it refuses its own call; if it has ended; or if a reminder from the waiting peer finds it at a
// meeting that the peer has yet to reach.
#include "lua/mpi/exchanges.h"
#include "base/util.h"

#include <stdlib.h>

enum { ENVELOPE_TAG, FIRST_CONTENTS_TAG };
enum { REMINDER_NS = 200000000 };

typedef struct exchange_envelope {
  int bytes, tag; // of the contents
  bool is_stand_in;
  uint64_t hash;
  char words[WORDS_SIZE]; // or a stand-in's reason
} exchange_envelope;

enum { RECEIVE_ENVELOPE, RECEIVE_CONTENTS, SEND_ENVELOPE, SEND_CONTENTS, REQUEST_COUNT };

// An exchange's traffic with one peer.
typedef struct leg {
  int peer;
  uint64_t number; // of the exchange among those with this peer, from 1
  exchange_envelope ours, theirs;
  MPI_Request requests[REQUEST_COUNT];
} leg;

struct exchange {
  struct exchange *next;
  bool is_stand_in;
  trouble trouble; // the first; or empty
  char place[WORDS_SIZE];
  int count;
  leg legs[];
};

typedef struct neighbour {
  uint64_t started; // exchanges with it
  notice reminder;  // its latest
  envelope ours;    // the reminder that is being sent to it
  MPI_Request reminding;
} neighbour;

static MPI_Comm channel;
static int last_tag;
static neighbour *neighbours; // by rank
static exchange *unfinished;
static bool is_reminded;

void open_exchanges(void) {
  int *limit, found;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
  last_tag = *limit;
  MPI_Comm_dup(world.envelopes, &channel);
  neighbours = allocate(world.size * sizeof *neighbours);
  for (int rank = 0; rank < world.size; rank++) neighbours[rank] = (neighbour){.reminding = MPI_REQUEST_NULL};
}

// ---- Starting ----

static void post_receives(leg *leg, const exchange_part *part, const exchange_envelope *envelope) {
  *leg = (struct leg){.peer = part->peer, .number = ++neighbours[part->peer].started, .ours = *envelope};
  leg->ours.bytes = part->bytes;
  leg->ours.tag = FIRST_CONTENTS_TAG + (int)((envelope->hash + leg->number) % last_tag);
  for (int n = 0; n < REQUEST_COUNT; n++) leg->requests[n] = MPI_REQUEST_NULL;
  MPI_Irecv(&leg->theirs, sizeof leg->theirs, MPI_BYTE, leg->peer, ENVELOPE_TAG, channel,
            &leg->requests[RECEIVE_ENVELOPE]);
  if (part->bytes)
    MPI_Irecv(part->received, part->bytes, MPI_BYTE, leg->peer, leg->ours.tag, channel,
              &leg->requests[RECEIVE_CONTENTS]);
}

static void post_sends(leg *leg, const exchange_part *part) {
  if (part->bytes)
    MPI_Isend(part->sent, part->bytes, MPI_BYTE, leg->peer, leg->ours.tag, channel, &leg->requests[SEND_CONTENTS]);
  MPI_Isend(&leg->ours, sizeof leg->ours, MPI_BYTE, leg->peer, ENVELOPE_TAG, channel, &leg->requests[SEND_ENVELOPE]);
}

static exchange *post(const exchange_part *parts, int count, const char *words, bool is_stand_in) {
  exchange *made = allocate(sizeof *made + count * sizeof(leg));
  *made = (exchange){.next = unfinished, .is_stand_in = is_stand_in, .count = count};
  unfinished = made;
  exchange_envelope envelope = {.is_stand_in = is_stand_in, .hash = hash_of(words)};
  snprintf(envelope.words, sizeof envelope.words, "%s", words);
  for (int n = 0; n < count; n++) post_receives(&made->legs[n], &parts[n], &envelope);
  for (int n = 0; n < count; n++) post_sends(&made->legs[n], &parts[n]);
  return made;
}

exchange *start_exchange(const exchange_part *parts, int count, const char *words, const char *place) {
  exchange *made = post(parts, count, words, false);
  snprintf(made->place, sizeof made->place, "%s", place);
  return made;
}

// ---- Moving on ----

static void cancel(MPI_Request *receive) {
  if (*receive == MPI_REQUEST_NULL) return;
  MPI_Cancel(receive);
  MPI_Wait(receive, MPI_STATUS_IGNORE);
}

static void open_envelope(exchange *exchange, leg *leg) {
  const exchange_envelope *ours = &leg->ours, *theirs = &leg->theirs;
  if (theirs->hash == ours->hash && theirs->bytes == ours->bytes) return;
  const bool has_matched = theirs->tag == ours->tag && ours->bytes && theirs->bytes;
  cancel(&leg->requests[RECEIVE_CONTENTS]);
  if (theirs->bytes && !has_matched) {
    void *discarded = allocate(theirs->bytes);
    MPI_Recv(discarded, theirs->bytes, MPI_BYTE, leg->peer, theirs->tag, channel, MPI_STATUS_IGNORE);
    free(discarded);
  }
  trouble *trouble = &exchange->trouble;
  if (*trouble->text) return;
  if (theirs->is_stand_in)
    (void)FAIL(trouble, "rank %d %s", leg->peer, theirs->words);
  else
    (void)FAIL(trouble, "the ranks' exchanges differ: rank %d gave %s, and rank %d gave %s", world.rank, ours->words,
               leg->peer, theirs->words);
}

static bool is_complete(exchange *exchange) {
  bool complete = true;
  for (leg *leg = exchange->legs; leg < exchange->legs + exchange->count; leg++) {
    MPI_Request *envelope = &leg->requests[RECEIVE_ENVELOPE];
    if (*envelope != MPI_REQUEST_NULL && are_done(envelope, 1)) open_envelope(exchange, leg);
    complete &= *envelope == MPI_REQUEST_NULL && are_done(leg->requests, REQUEST_COUNT);
  }
  return complete;
}

static void remove_exchange(exchange *removed) {
  exchange **link = &unfinished;
  while (*link != removed) link = &(*link)->next;
  *link = removed->next;
  free(removed);
}

void tend_exchanges(void) {
  for (exchange *each = unfinished, *next; each; each = next) {
    next = each->next;
    if (is_complete(each) && each->is_stand_in) remove_exchange(each);
  }
}

// ---- Finishing ----

static void remind(const leg *leg) {
  neighbour *peer = &neighbours[leg->peer];
  const bool has_ended = world.attended[leg->peer] != UINT64_MAX;
  if (leg->requests[RECEIVE_ENVELOPE] == MPI_REQUEST_NULL || has_ended || !are_done(&peer->reminding, 1)) return;
  peer->ours = (envelope){.notice = {.meetings = world.meetings, .exchange = leg->number}};
  MPI_Isend(&peer->ours, sizeof(envelope), MPI_BYTE, leg->peer, NOTICE_TAG, world.envelopes, &peer->reminding);
}

static void complete(exchange *exchange) {
  bool has_reminded = false;
  for (const int64_t start = monotonic_ns(); !is_complete(exchange); look_around(start)) {
    if (has_reminded || monotonic_ns() - start < REMINDER_NS) continue;
    for (int n = 0; n < exchange->count; n++) remind(&exchange->legs[n]);
    has_reminded = true;
  }
}

bool finish_exchange(exchange *exchange, trouble *trouble) {
  complete(exchange);
  const bool good = !*exchange->trouble.text || FAIL(trouble, "%s", exchange->trouble.text);
  remove_exchange(exchange);
  return good;
}

void settle_exchanges(void) {
  if (!is_open()) return;
  for (exchange *each = unfinished; each; each = each->next)
    if (!each->is_stand_in) complete(each);
}

bool check_all_finished(trouble *trouble) {
  for (const exchange *each = unfinished; each; each = each->next)
    if (!each->is_stand_in) return FAIL(trouble, "%sthe script ended without waiting for this exchange", each->place);
  return true;
}

void close_exchanges(void) {
  for (; unfinished; remove_exchange(unfinished)) {
    cancel(&unfinished->legs[0].requests[RECEIVE_ENVELOPE]);
    MPI_Wait(&unfinished->legs[0].requests[SEND_ENVELOPE], MPI_STATUS_IGNORE);
  }
}

// ---- Stand-ins ----

static void stand_in(int peer, const char *reason) { post(&(exchange_part){.peer = peer}, 1, reason, true); }

void decline_exchange(int peer) { stand_in(peer, "could not start this exchange"); }

void note_reminder(int peer, const notice *reminder) {
  neighbours[peer].reminder = *reminder;
  is_reminded = true;
}

void answer_reminders(void) {
  if (!is_reminded) return;
  is_reminded = false;
  for (int peer = 0; peer < world.size; peer++) {
    const notice *reminder = &neighbours[peer].reminder;
    if (reminder->exchange <= neighbours[peer].started) continue;
    if (reminder->meetings < world.meetings) stand_in(peer, "is in a collective call, and not in this exchange");
    is_reminded = true; // until it is answered
  }
}

void answer_after_ending(void) {
  int found;
  MPI_Status from;
  MPI_Iprobe(MPI_ANY_SOURCE, ENVELOPE_TAG, channel, &found, &from);
  if (found) stand_in(from.MPI_SOURCE, "has ended without making this exchange");
  tend_exchanges();
}
