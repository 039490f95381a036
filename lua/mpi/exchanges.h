// Exchanges between neighbours, which go on while the script does. transport.h describes the first four calls.
#ifndef KPL_LUA_MPI_EXCHANGES_H
#define KPL_LUA_MPI_EXCHANGES_H

#include "lua/mpi/world.h"

exchange *start_exchange(const exchange_part *parts, int count, const char *words, const char *place);
bool finish_exchange(exchange *exchange, trouble *trouble);
void decline_exchange(int peer);
void settle_exchanges(void);

void open_exchanges(void);
// How many this rank has started with a peer.
uint64_t exchanges_with(int peer);
void note_exchanges(int peer, const notice *notice);
// Call it while waiting at a meeting. It fails the exchange of a peer that cannot come until this rank joins in.
void answer_reminders(void);
// For a rank that is ending: fails if the script has left an exchange unfinished.
bool check_all_finished(trouble *trouble);
// For the same: takes in one message of an exchange that it never started, so that the sender can go on.
void discard_exchange(void);

#endif
