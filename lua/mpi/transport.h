// Bytes between ranks. The library behind this table is all that links to MPI, and kpl.mpi opens it at run time.
#ifndef KPL_LUA_MPI_TRANSPORT_H
#define KPL_LUA_MPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRANSPORT_FILE "libkpl-mpi.so"
#define TRANSPORT_SYMBOL "kpl_mpi_transport"

// Every MPI allows tags up to 32767. The last two are ours.
enum { MAX_USER_TAG = 32765, INNER_TAG, NOTICE_TAG };
enum { WORDS_SIZE = 200, SHARE_SIZE = 56 };

// A function that can fail returns false, and leaves the cause here.
typedef struct trouble {
  char text[3 * WORDS_SIZE];
} trouble;

typedef struct message {
  int peer, tag;
  void *data;
  size_t bytes;
  bool on_device;
  char words[WORDS_SIZE]; // what it holds, such as "6 double"; sender and receiver must agree
} message;

// What an exchange sends to one peer, and where as many bytes from that peer go.
typedef struct exchange_part {
  int peer, bytes;
  void *sent, *received;
} exchange_part;

typedef struct exchange exchange;

typedef struct transport {
  const char *version; // the kpl that it was built with
  // Starts MPI, unless the program has, and then ends it when the process exits.
  bool (*open)(int *rank, int *size, trouble *trouble);
  // Whether this MPI takes pointers to the memory of "cuda" or "hip".
  bool (*reaches)(const char *space);
  // Makes a device of such a space current on this thread, and leaves it so: MPI needs that from its start, and then
  // whenever it moves a message on. False if it cannot.
  bool (*use_device)(const char *space, int device);
  // Prints the words with this rank's number, and ends the whole job.
  void (*abort)(const char *words);

  // Sends and receives at once; either may be NULL. A message that is to go into device memory may come to host memory
  // first: `*early` is then its bytes, for the caller to copy and free.
  bool (*swap)(const message *out, const message *in, void **early, trouble *trouble);

  // Starts one message to each peer, and one from each. Two ranks' exchanges pair up in the order in which they start,
  // and must have the same `words`. `place` is the script's line, for the report of one that is never finished.
  exchange *(*start_exchange)(const exchange_part *parts, int count, const char *words, const char *place);
  // Waits for the messages, and frees the exchange. Its memory is the caller's again, even after a failure.
  bool (*finish_exchange)(exchange *exchange, trouble *trouble);
  // Stands in for an exchange that this rank cannot make, so that the peer's fails and does not hang.
  void (*decline_exchange)(int peer);
  // Waits until no exchange needs its memory.
  void (*settle_exchanges)(void);

  // Every collective starts with this barrier, which fails on all ranks unless all give the same `words`. Each rank
  // shares at most SHARE_SIZE bytes, and `*shares` are those of all the ranks, packed, until the next call.
  bool (*meet)(const char *words, const void *share, size_t bytes, void **shares, trouble *trouble);
  // These follow a meeting. `bytes` are those of one rank's part.
  void (*broadcast)(void *data, size_t bytes, int root);
  void (*all_to_all)(const void *from, void *to, int bytes);
  void (*all_gather)(const void *from, void *to, int bytes);
} transport;

#endif
