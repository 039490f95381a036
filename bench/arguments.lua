-- What a launch pays for each argument.
--
--   kpl --space serial bench/arguments.lua

local kpl = require "kpl"

local BATCH, ROUNDS = 500, 41

--- The seconds of one launch of one item, in the fastest batch.
local function time_launch(args, body)
  local best = math.huge
  for _ = 1, ROUNDS do
    local start = kpl.time()
    for _ = 1, BATCH do kpl.parallel_for("launch", 1, args, body) end
    kpl.fence()
    best = math.min(best, (kpl.time() - start) / BATCH)
  end
  return best
end

--- A table of `count` views, of which the body uses the first `used`.
local function time_views(count, used, wrap)
  local views, statements = {}, {}
  for n = 1, count do views["v" .. n] = kpl.view("int", 1) end
  for n = 1, used do statements[n] = ("v%d(i) += 1;"):format(n) end
  local seconds = time_launch(wrap(views), table.concat(statements))
  assert(views["v" .. used][0] == BATCH * ROUNDS, "wrong result")
  return seconds
end

local function own(views) return views end
local function searched(views) return { views } end

print "| Views | Used | In `args`, ns | In a searched table, ns |\n|--:|--:|--:|--:|"
for _, case in ipairs { { 1, 1 }, { 32, 32 }, { 120, 120 }, { 120, 1 } } do
  local count, used = case[1], case[2]
  local times = { time_views(count, used, own), time_views(count, used, searched) }
  print(("| %d | %d | %.0f | %.0f |"):format(count, used, 1e9 * times[1], 1e9 * times[2]))
end
