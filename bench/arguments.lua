-- What a launch pays for each argument, and what it costs to read a body.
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

--- kpl reads a new body twice, for its names and for its kernel. This one's last line is refused after the second
--- reading, so no compiler runs.
local function time_reading(lines)
  local args, best = { x = kpl.view("double", 1), a = 1 }, math.huge
  local use = { kpl.library "double twice(double v) { return 2 * v; }\n#define HALF(v) ((v) / 2)\n" }
  local line = "for (int k = 0; k < 3; k++) x(i) += twice(a * x(i + k)) - HALF(sqrt(a + k));\n"
  for round = 1, ROUNDS do
    local body = line:rep(lines - 1) .. ("x(i) = kpl_extent(x, %d);"):format(round)
    local start = kpl.time()
    local _, message = pcall(kpl.parallel_for, 1, args, body, { use = use })
    best = math.min(best, kpl.time() - start)
    assert(tostring(message):find "no dimension", message)
  end
  return best
end

print "\n| Lines | Both readings, ms |\n|--:|--:|"
for _, lines in ipairs { 100, 1000 } do print(("| %d | %.2f |"):format(lines, 1e3 * time_reading(lines))) end
