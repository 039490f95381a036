// The transport, over MPI. A message is an envelope and then its data, so a wrong one is refused before it is stored.
//
// A rank that has been waiting for a while takes in the messages that it has not asked for yet. So a send never
// deadlocks, whatever its size, and a wait for a rank that has ended fails where it would hang.
#include "lua/mpi/transport.h"
#include "base/util.h"
#include "lua/mpi/exchanges.h"
#include "lua/mpi/world.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_NS = 1000000, MAX_PART_BYTES = 1 << 30, MAX_PARTS = 1024 };

typedef struct letter {
  struct letter *next;
  int peer, tag;
  envelope envelope;
  char *data;
} letter;

typedef struct seat {
  uint64_t hash; // of the words
  char share[SHARE_SIZE];
} seat;

struct world world;

static bool is_finalized(void) {
  int finalized;
  MPI_Finalized(&finalized);
  return finalized;
}

bool is_open(void) { return world.process == getpid() && !is_finalized(); }

static _Noreturn void abort_with(const char *words, int code) {
  fflush(stdout);
  fprintf(stderr, "kpl: rank %d of %d: %s\n", world.rank, world.size, words);
  if (world.size > 1 && getpid() == world.process) MPI_Abort(MPI_COMM_WORLD, code);
  _exit(code);
}

static void abort_job(const char *words) { abort_with(words, 1); }

void *allocate(size_t bytes) {
  void *memory = malloc(bytes ? bytes : 1);
  if (!memory) abort_with("out of memory for a message", 1);
  return memory;
}

// MPI counts in ints.
static int part_size(size_t bytes, size_t done) { return (int)min64((int64_t)(bytes - done), MAX_PART_BYTES); }

// ---- Messages ----

static void receive_contents(char *data, size_t bytes, int peer, int tag) {
  for (size_t done = 0; done < bytes; done += MAX_PART_BYTES)
    MPI_Recv(data + done, part_size(bytes, done), MPI_BYTE, peer, tag, world.contents, MPI_STATUS_IGNORE);
}

static bool fits(const envelope *envelope, const message *in) {
  return envelope->amount == in->bytes && same_string(envelope->words, in->words);
}

// Takes one message, if there is one from `peer` with `tag`. True if it went straight into `in`, and not to the inbox.
static bool take(int peer, int tag, const message *in) {
  int found;
  MPI_Status from;
  envelope envelope;
  MPI_Iprobe(peer, tag, world.envelopes, &found, &from);
  if (!found) return false;
  peer = from.MPI_SOURCE;
  tag = from.MPI_TAG;
  MPI_Recv(&envelope, sizeof envelope, MPI_BYTE, peer, tag, world.envelopes, MPI_STATUS_IGNORE);
  if (tag == NOTICE_TAG && !envelope.notice.is_farewell) {
    note_reminder(peer, &envelope.notice);
  } else if (tag == NOTICE_TAG) {
    world.attended[peer] = envelope.notice.meetings;
    if (envelope.notice.meetings < world.attended[world.first_to_leave]) world.first_to_leave = peer;
    world.ended++;
  } else if (in && fits(&envelope, in)) {
    receive_contents(in->data, in->bytes, peer, tag);
    return true;
  } else {
    letter *kept = allocate(sizeof *kept);
    *kept = (letter){NULL, peer, tag, envelope, allocate(envelope.amount)};
    *world.inbox_end = kept;
    world.inbox_end = &kept->next;
    receive_contents(kept->data, envelope.amount, peer, tag);
  }
  return false;
}

// Not at once, since a message that is about to be asked for would be copied twice.
void look_around(int64_t waiting_since) {
  if (monotonic_ns() - waiting_since <= PATIENCE_NS) return;
  take(MPI_ANY_SOURCE, MPI_ANY_TAG, NULL);
  tend_exchanges();
}

bool are_done(MPI_Request *requests, int count) {
  int done;
  MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
  return done;
}

static bool open_letter(letter **link, const message *in, void **early, trouble *trouble) {
  letter *kept = *link;
  *link = kept->next;
  if (!*link) world.inbox_end = link;
  const bool good =
      fits(&kept->envelope, in) ||
      FAIL(trouble, "the message from rank %d has the wrong size or type: it holds %s, and the view holds %s", in->peer,
           kept->envelope.words, in->words);
  if (good && !in->on_device && in->bytes) memcpy(in->data, kept->data, in->bytes);
  if (good && in->on_device)
    *early = kept->data;
  else
    free(kept->data);
  free(kept);
  return good;
}

static bool receive(const message *in, void **early, trouble *trouble) {
  letter **link = &world.inbox;
  for (const int64_t start = monotonic_ns();; look_around(start)) {
    for (; *link; link = &(*link)->next)
      if ((*link)->peer == in->peer && (*link)->tag == in->tag) return open_letter(link, in, early, trouble);
    if (in->peer == world.rank)
      return FAIL(trouble, "rank %d has sent itself no message with tag %d", in->peer, in->tag);
    if (world.attended[in->peer] != UINT64_MAX)
      return FAIL(trouble, "rank %d has ended without sending this message", in->peer);
    if (take(in->peer, in->tag, in)) return true;
  }
}

static bool swap(const message *out, const message *in, void **early, trouble *trouble) {
  MPI_Request requests[1 + MAX_PARTS];
  envelope envelope = {0};
  int count = 0;
  if (out && out->bytes / MAX_PART_BYTES >= MAX_PARTS)
    return FAIL(trouble, "a message must be smaller than %d GiB", MAX_PARTS);
  if (out) {
    envelope.amount = out->bytes;
    memcpy(envelope.words, out->words, WORDS_SIZE);
    MPI_Isend(&envelope, sizeof envelope, MPI_BYTE, out->peer, out->tag, world.envelopes, &requests[count++]);
    for (size_t done = 0; done < out->bytes; done += MAX_PART_BYTES)
      MPI_Isend((char *)out->data + done, part_size(out->bytes, done), MPI_BYTE, out->peer, out->tag, world.contents,
                &requests[count++]);
    for (letter **end = world.inbox_end; out->peer == world.rank && !*end;) take(world.rank, out->tag, NULL);
  }
  const bool received = !in || receive(in, early, trouble);
  for (const int64_t start = monotonic_ns(); !are_done(requests, count);) look_around(start);
  return received;
}

// ---- Collectives ----

uint64_t hash_of(const char *words) {
  uint64_t hash = UINT64_C(0xcbf29ce484222325); // FNV-1a
  while (*words) hash = (hash ^ (unsigned char)*words++) * UINT64_C(0x100000001b3);
  return hash;
}

static void all_gather(const void *from, void *to, int bytes) {
  MPI_Allgather(from, bytes, MPI_BYTE, to, bytes, MPI_BYTE, world.contents);
}

static void all_to_all(const void *from, void *to, int bytes) {
  MPI_Alltoall(from, bytes, MPI_BYTE, to, bytes, MPI_BYTE, world.contents);
}

static void broadcast(void *data, size_t bytes, int root) {
  for (size_t done = 0; done < bytes; done += MAX_PART_BYTES)
    MPI_Bcast((char *)data + done, part_size(bytes, done), MPI_BYTE, root, world.contents);
}

static bool is_missed(void) { return world.attended[world.first_to_leave] < world.meetings; }

static bool meet(const char *words, const void *share, size_t bytes, void **shares, trouble *trouble) {
  MPI_Request request = MPI_REQUEST_NULL;
  world.meetings++;
  if (!is_missed()) {
    world.mine->hash = hash_of(words);
    if (bytes) memcpy(world.mine->share, share, bytes);
    MPI_Iallgather(world.mine, sizeof(seat), MPI_BYTE, world.seats, sizeof(seat), MPI_BYTE, world.contents, &request);
  }
  for (const int64_t start = monotonic_ns(); !is_missed() && !are_done(&request, 1); look_around(start))
    answer_reminders();
  if (is_missed()) return FAIL(trouble, "rank %d has ended without making this call", world.first_to_leave);

  for (int rank = 0; rank < world.size; rank++) {
    if (world.seats[rank].hash == world.seats[0].hash) continue;
    char mine[WORDS_SIZE] = "";
    snprintf(mine, sizeof mine, "%s", words);
    all_gather(mine, world.words, WORDS_SIZE);
    return FAIL(trouble, "the ranks' calls differ in kind, size or type: rank 0 is in %s, and rank %d in %s",
                world.words[0], rank, world.words[rank]);
  }
  for (int rank = 0; rank < world.size; rank++)
    memmove((char *)world.seats + rank * bytes, world.seats[rank].share, bytes);
  if (shares) *shares = world.seats;
  return true;
}

// ---- Starting and ending ----

// Only here is the exit status known, and a rank that has failed must not wait for the others.
static void leave(int status, void *unused) {
  (void)unused;
  if (!is_open()) return;
  if (status != 0 && world.size > 1) {
    char words[64];
    snprintf(words, sizeof words, "the script ended with status %d", status);
    abort_with(words, status);
  }
  trouble forgotten;
  if (status == 0 && !check_all_finished(&forgotten)) abort_with(forgotten.text, 1);
  fflush(stdout);
  const envelope farewell = {.notice = {.is_farewell = true, .meetings = world.meetings}};
  MPI_Request *requests = allocate(world.size * sizeof(MPI_Request));
  for (int rank = 0; rank < world.size; rank++)
    MPI_Isend(&farewell, sizeof farewell, MPI_BYTE, rank, NOTICE_TAG, world.envelopes, &requests[rank]);
  while (!are_done(requests, world.size) || world.ended < world.size) {
    const int ended = world.ended;
    answer_after_ending();
    take(MPI_ANY_SOURCE, MPI_ANY_TAG, NULL);
    if (world.ended == ended) usleep(200); // the cores are for the ranks that still work
  }
  free(requests);
  close_exchanges();
  MPI_Finalize();
}

static void start(void) {
  int started, provided;
  MPI_Initialized(&started);
  if (!started) {
    // With no launcher, Open MPI would start a daemon in case we spawn ranks, and fail where there is no ssh.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    on_exit(leave, NULL);
  }
  world.process = getpid();
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.envelopes);
  MPI_Comm_set_errhandler(world.envelopes, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_dup(world.envelopes, &world.contents);
  open_exchanges();
  world.inbox_end = &world.inbox;
  world.mine = memset(allocate(sizeof(seat)), 0, sizeof(seat));
  world.seats = allocate(world.size * sizeof *world.seats);
  world.words = allocate(world.size * sizeof *world.words);
  world.attended = memset(allocate(world.size * sizeof(uint64_t)), 0xff, world.size * sizeof(uint64_t));
}

static bool open_world(int *rank, int *size, trouble *trouble) {
  if (world.process && world.process != getpid()) return FAIL(trouble, "MPI cannot be used after fork");
  if (is_finalized()) return FAIL(trouble, "MPI has been finalized");
  if (!world.process) start();
  *rank = world.rank;
  *size = world.size;
  return true;
}

// Open MPI and MPICH both have these, when they have been built for the GPU.
static bool reaches(const char *space) {
  const bool is_cuda = starts_with(space, "cuda");
  void *query = dlsym(RTLD_DEFAULT, is_cuda ? "MPIX_Query_cuda_support" : "MPIX_Query_rocm_support");
  if (!query && !is_cuda) query = dlsym(RTLD_DEFAULT, "MPIX_Query_hip_support");
  return query && ((int (*)(void))query)() == 1;
}

// The engine has opened the vendor's library already.
static void *vendor_function(const char *file, const char *name) {
  void *library = dlopen(file, RTLD_NOW | RTLD_NOLOAD);
  return library ? dlsym(library, name) : NULL;
}

// The context is retained once, and for good, since MPI outlives every engine.
static bool use_cuda_device(int device) {
  static void *contexts[128];
  int (*retain)(void **, int) = vendor_function("libcuda.so.1", "cuDevicePrimaryCtxRetain");
  int (*make_current)(void *) = vendor_function("libcuda.so.1", "cuCtxSetCurrent");
  if (!retain || !make_current || device >= COUNT_OF(contexts)) return false;
  return (contexts[device] || retain(&contexts[device], device) == 0) && make_current(contexts[device]) == 0;
}

static bool use_device(const char *space, int device) {
  static const char *const files[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
  if (starts_with(space, "cuda")) return use_cuda_device(device);
  int (*set_device)(int) = NULL;
  for (int n = 0; n < COUNT_OF(files) && !set_device; n++) set_device = vendor_function(files[n], "hipSetDevice");
  return set_device && set_device(device) == 0;
}

__attribute__((visibility("default"))) const transport kpl_mpi_transport = {
    .version = KPL_VERSION_STRING,
    .open = open_world,
    .reaches = reaches,
    .use_device = use_device,
    .abort = abort_job,
    .swap = swap,
    .start_exchange = start_exchange,
    .finish_exchange = finish_exchange,
    .decline_exchange = decline_exchange,
    .settle_exchanges = settle_exchanges,
    .meet = meet,
    .broadcast = broadcast,
    .all_to_all = all_to_all,
    .all_gather = all_gather,
};
