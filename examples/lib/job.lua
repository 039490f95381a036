-- Speaks for all the ranks at once, so that a message appears one time.

local kpl = require "kpl"
local mpi = require "kpl.mpi"

local job = {}

function job.say(format, ...)
  if mpi.rank() > 0 then return end
  print(format:format(...))
  io.stdout:flush()
end

--- Every rank must call it. If any has a problem, the first of those prints it, and the job fails.
---@param problem string|false|nil
function job.stop_for(problem)
  local first = mpi.allreduce(problem and mpi.rank() or mpi.size(), kpl.min "int32")
  if first == mpi.size() then return end
  if first == mpi.rank() then
    io.stderr:write(problem, "\n")
    os.exit(1)
  end
  mpi.barrier() -- which that rank's exit ends
end

--- Every rank must call it. It gives what `fn` gives, and takes an error for the user's mistake, with no traceback.
function job.attempt(fn, ...)
  local succeeded, result = pcall(fn, ...)
  job.stop_for(not succeeded and tostring(result))
  return result
end

return job
