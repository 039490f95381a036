// Exchanges between neighbours, which go on while the script does. transport.h describes the first four calls.
#ifndef KPL_LUA_MPI_EXCHANGES_H
#define KPL_LUA_MPI_EXCHANGES_H

#include "lua/mpi/world.h"

exchange *start_exchange(const exchange_part *parts, int count, const char *words, const char *place);
bool finish_exchange(exchange *exchange, trouble *trouble);
void decline_exchange(int peer);
void settle_exchanges(void);

void open_exchanges(void);
// Call it while waiting. It discards wrong messages, whose senders wait for that.
void tend_exchanges(void);
void note_reminder(int peer, const notice *reminder);
// Call it while waiting at a meeting. It fails the exchange of a peer that cannot come until this rank joins in.
void answer_reminders(void);

// These are for a rank that is ending. The first fails if the script has left an exchange unfinished. The second fails
// the exchanges that the other ranks still start, and the third follows their farewells.
bool check_all_finished(trouble *trouble);
void answer_after_ending(void);
void close_exchanges(void);

#endif
