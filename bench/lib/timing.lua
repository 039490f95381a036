-- Times kpl exactly as peers/common/harness.hpp times the peers.

local kpl = require "kpl"

local timing = {}

--- Seconds to keep sampling for, once a row has its minimum number of samples.
timing.sampling_seconds = 0

local function time_once(work, restore)
  local space = kpl.space()
  if restore then restore() end
  space:fence()
  local start = kpl.time()
  work()
  space:fence()
  return kpl.time() - start
end

--- The median wall-clock time of `work`, after a warm-up.
---@param work function
---@param restore? function Runs untimed before each sample
---@param share? number The part of the sampling time to use
---@return number seconds
function timing.median(work, restore, share)
  time_once(work, restore)
  local samples, stop = {}, kpl.time() + timing.sampling_seconds * (share or 1)
  while #samples < 9 or kpl.time() < stop do samples[#samples + 1] = time_once(work, restore) end
  table.sort(samples)
  return samples[math.floor(#samples / 2) + 1]
end

return timing
