-- kpl.mpi: the calls of lua/binding/mpi.c, and those that lua/kpl/mpi builds on them. Loading it starts MPI.

local private = ...

local wire = private.mpi
wire.start()

local mpi = wire.public
if mpi.size() > 1 then private.on_failure = wire.abort end

mpi.gather = private.import("mpi/gather").rows
mpi.grid = private.import "mpi/grid"
mpi.migrate = private.import "mpi/migrate"

return mpi
