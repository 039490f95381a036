// What the parts of kpl.mpi's binding share.
#ifndef KPL_LUA_BINDING_MPI_H
#define KPL_LUA_BINDING_MPI_H

#include "lua/binding/binding.h"
#include "lua/mpi/transport.h"

// NULL until kpl.mpi is loaded.
extern const transport *mpi;

// Takes the arguments, and refuses a call that MPI cannot take now.
kpl_engine *begin_call(lua_State *L, int argument_count);
int64_t integer_in(lua_State *L, int list, int position);
// Whether MPI may be given the space's device memory.
bool goes_direct(const kpl_space *space);
// Pushes a view of bytes that MPI can take.
void push_bytes(lua_State *L, int64_t count, const kpl_view_options *options);

// Adds its functions to the table on top of the stack.
void open_exchanges(lua_State *L);
// Call it before an engine goes, since messages may be on their way into its memory.
void settle_exchanges(void);

#endif
