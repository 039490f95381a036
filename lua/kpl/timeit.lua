-- kpl.timeit.

local private = ...
local kpl = private.kpl

local FEWEST_SAMPLES, MOST_SAMPLES, ENOUGH_SECONDS = 3, 10000, 0.2

local function time_once(work)
  local start = kpl.time()
  work()
  kpl.fence()
  return kpl.time() - start
end

local function timeit(caller, work)
  if type(work) ~= "function" then
    private.raise(("%s: the argument must be a function, not %s"):format(caller, private.describe(work)))
  elseif private.is_recording() then
    private.raise(caller .. ": cannot time anything while recording a graph")
  end
  time_once(work) -- It compiles the kernels, and its fence covers earlier work too.
  local samples, spent = {}, 0
  while #samples < FEWEST_SAMPLES or spent < ENOUGH_SECONDS and #samples < MOST_SAMPLES do
    samples[#samples + 1] = time_once(work)
    spent = spent + samples[#samples]
  end
  table.sort(samples)
  return samples[math.floor(#samples / 2) + 1]
end

return { timeit = timeit }
