-- Times kpl exactly as peers/common/harness.hpp times the peers.

local kpl = require "kpl"

local timing = {}

local most_turns, fewest_turns, enough_seconds = 9, 3, 2

--- Seconds to sample a row for, in all its turns together.
timing.sampling_seconds = 0

--- Runs before each turn. A program that shares the machine with others replaces it.
---@type function
timing.await_turn = function() end

local function time_once(work, restore)
  local space = kpl.space()
  if restore then restore() end
  space:fence()
  local start = kpl.time()
  work()
  space:fence()
  return kpl.time() - start
end

--- Adds one turn's samples, and returns the seconds that it took. The first sample finds the caches cold, so it counts
--- only if it fills the turn.
local function take_turn(samples, work, restore)
  local start = kpl.time()
  local stop = start + timing.sampling_seconds / most_turns
  local first = time_once(work, restore)
  if kpl.time() >= stop then
    samples[#samples + 1] = first
  else
    repeat samples[#samples + 1] = time_once(work, restore) until kpl.time() >= stop
  end
  return kpl.time() - start
end

local function middle(samples)
  table.sort(samples)
  return samples[math.floor(#samples / 2) + 1]
end

--- The median wall-clock time of `work`, after a warm-up, in turns with the other programs.
---@param work function
---@param restore? function Runs untimed before each sample
---@param turns? integer The most turns to take
---@return number seconds
function timing.median(work, restore, turns)
  time_once(work, restore)
  local samples, spent = {}, 0
  for turn = 1, turns or most_turns do
    timing.await_turn()
    spent = spent + take_turn(samples, work, restore)
    if turn >= fewest_turns and spent > enough_seconds then break end
  end
  return middle(samples)
end

--- The same in the fewest turns, for work that takes a large part of a second in some program.
function timing.slow_median(work) return timing.median(work, nil, fewest_turns) end

timing.most_turns = most_turns

--- The median times of `work` and `rival`, which share each of this program's turns.
---@param work function
---@param rival function
---@param turns? integer By default the fewest
---@return number seconds, number rival_seconds
function timing.median_beside(work, rival, turns)
  local ours, theirs = {}, {}
  time_once(work)
  time_once(rival)
  for _ = 1, turns or fewest_turns do
    timing.await_turn()
    take_turn(ours, work)
    take_turn(theirs, rival)
  end
  return middle(ours), middle(theirs)
end

--- The median times of `work` and `rival`, which take turns in this program.
---@param work function
---@param rival function
---@param start? fun(): function Runs before each turn of `work`, and returns what runs after it
---@return number seconds, number rival_seconds
function timing.medians(work, rival, start)
  local ours, theirs = {}, {}
  time_once(work)
  time_once(rival)
  for _ = 1, most_turns do
    take_turn(theirs, rival)
    local stop = start and start()
    take_turn(ours, work)
    if stop then stop() end
  end
  return middle(ours), middle(theirs)
end

return timing
