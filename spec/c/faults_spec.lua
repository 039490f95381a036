-- Running out of memory at each of the engine's allocations: faults.c, over the programs of work.c.
-- One space is enough.
-- CI: sanitizers
local support = require "spec.support"
local shell, files = support.shell, support.files

local function fail_each(name, env)
  -- These two would compile again at each retry.
  local words = { files.build .. "/spec/c/kpl-faults", name, ({ compiling = "once", mistakes = "once" })[name] }
  local result = shell.run(words, { env = env, cwd = files.temporary() })
  result.stdout = result.stdout:match "[^\n]*\n?$" -- the rest is the plug-in's
  local allocations, refusals = shell.output(result):match "(%d+) allocations, (%d+) refusals"
  assert.is_true(tonumber(allocations) >= 10 and tonumber(refusals) >= 10, result.stdout)
end

describe("a failed allocation leaks nothing and leaves the engine usable,", function()
  -- No Lua is involved, so the two interpreters' runs share out the devices.
  local names = "views launches reducers scans teams algorithms graphs npy tools compiling mistakes"
  names = names .. " complex team_reducers scatters exact_scatters partial_sums lists maps"
  local place, env = "a CPU", { KPL_SPACE = "openmp", KPL_THREADS = 1 }
  if jit then
    names = "views launches graphs npy tools lists"
    place, env = "a simulated GPU", { KPL_SPACE = "cuda", LD_LIBRARY_PATH = files.build .. "/sim/cuda" }
  end
  for name in names:gmatch "%S+" do
    it(("in %s on %s"):format(name, place), function() fail_each(name, env) end)
  end
end)
