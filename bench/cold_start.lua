-- Times the whole run of an application with 25 kernels: first with an empty cache, so that each one is compiled, and
-- then with the cache that the first run left.
--
--   kpl [--space SPACE] bench/cold_start.lua [ROUNDS]

local kpl = require "kpl"

local bench = arg[0]:match "^(.*)/" or "."
package.path = bench .. "/?.lua;" .. package.path
local shell = require "lib.shell"

local rounds, space = tonumber(arg[1]) or 1, kpl.space():name()

--- The command that is running this script comes first among the words before it.
local function own_command()
  local index = 0
  while arg[index - 1] do index = index - 1 end
  return arg[index]
end

local function time_run(cache)
  local start = kpl.time()
  local output, status = shell.run {
    "env", "CUDA_CACHE_PATH=" .. cache .. "/driver", -- NVIDIA's compiler keeps a cache of its own.
    own_command(), "--space", space, "--cache-dir", cache .. "/kpl", bench .. "/shallow_water.lua",
  }
  assert(status == 0, output)
  return kpl.time() - start
end

print "| Space | First run | Second run | Difference |\n|---|--:|--:|--:|"
for _ = 1, rounds do
  local cache = assert(shell.run({ "mktemp", "-d" }):match "^(/[^\n]+)", "cannot make a temporary folder")
  local ran, cold, warm = pcall(function() return time_run(cache), time_run(cache) end)
  shell.run { "rm", "-r", cache }
  assert(ran, cold)
  print(("| %s | %.2f s | %.2f s | %.2f s |"):format(space, cold, warm, cold - warm))
end
