// What the parts of the transport share.
#ifndef KPL_LUA_MPI_WORLD_H
#define KPL_LUA_MPI_WORLD_H

#include "lua/mpi/transport.h"

#include <mpi.h>
#include <stdio.h>
#include <sys/types.h>

// Tells a peer how far the sender has come: in a farewell, when it ends; or in a reminder, while it waits for the peer.
typedef struct notice {
  bool is_farewell;
  uint64_t meetings;
  uint64_t exchange; // the number of the one that a reminder is about
} notice;

typedef struct envelope {
  uint64_t amount; // bytes
  union {
    char words[WORDS_SIZE];
    notice notice; // under NOTICE_TAG
  };
} envelope;

// MPI is one for the process, so this is too.
extern struct world {
  int rank, size;
  pid_t process; // 0 until MPI is open
  MPI_Comm envelopes, contents;
  struct letter *inbox, **inbox_end; // what came before it was asked for, oldest first
  uint64_t meetings;
  uint64_t *attended; // by each rank that has ended; UINT64_MAX for the others
  int ended, first_to_leave;
  struct seat *mine, *seats;
  char (*words)[WORDS_SIZE];
} world;

#define FAIL(trouble, ...) (snprintf((trouble)->text, sizeof(trouble)->text, __VA_ARGS__), false)

// Whether this process may call MPI.
bool is_open(void);
// Ends the job if it fails: a message that has begun cannot be put back, so there is no way on without the memory.
void *allocate(size_t bytes);
uint64_t hash_of(const char *words);
bool are_done(MPI_Request *requests, int count);
// Call it in every loop that waits. It takes in a message that has not been asked for.
void look_around(int64_t waiting_since);

#endif
