-- Runs one case on every rank. Rank 0 prints its name once all have passed it.

local mpi = require "kpl.mpi"

return function(name, fn)
  fn()
  mpi.barrier()
  if mpi.rank() == 0 then print("passed: " .. name) end
end
