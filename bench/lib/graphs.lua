-- Times a graph, beside the same graph with `optimize = false`.

local kpl = require "kpl"
local timing = require "lib.timing"

local graphs = {}

local trials = 6 -- A graph's first few launches try its passes, and time them.

--- Checks and times a graph. `work` holds:
---   step      what the graph records; `discard` is the graph's option
---   replays   in one sample; `steps` is how many time steps they make
---   start     sets the starting state
---   check     raises unless the state is right after one sample, and returns its digest
---   turns     to take with the other programs; by default the fewest
function graphs.time(work)
  local function recorded(optimize)
    local graph = kpl.graph(work.step, { optimize = optimize, discard = work.discard })
    return function() graph:launch(work.replays) end
  end
  local optimised, plain = recorded(true), recorded(false)
  for _ = 1, trials do optimised() end
  work.start()
  optimised()
  local check = work.check()
  local seconds, plain_seconds = timing.median_beside(optimised, plain, work.turns)
  return seconds / work.steps, check, { name = "optimize = false", seconds = plain_seconds / work.steps }
end

return graphs
