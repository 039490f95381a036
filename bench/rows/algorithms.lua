-- kpl on the algorithm rows.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local total = problem.total

local function count(size)
  local x = problem.filled(kpl.view("x", "int32", size.n))
  local found
  local seconds = timing.median(function() found = kpl.algo.count(x, problem.wanted) end)
  local expected = problem.periodic_sum(size.n, function(i) return problem.wave(i) == problem.wanted and 1 or 0 end)
  return seconds, problem.check_value(found, expected)
end

local function copy_if(size)
  local x, kept = problem.filled(kpl.view("x", "int32", size.n), "(int32_t)noise(i)"), kpl.view("kept", "int32", size.n)
  local found
  local seconds = timing.median(function() found = kpl.algo.copy_if(x, kept, "x > 0") end)
  problem.check_value(found, total(size.n, { x = x }, "x(i) > 0"))
  local expected = total(size.n, { x = x }, "x(i) > 0 ? residue(x(i)) : 0")
  assert(total(found, { kept = kept }, "residue(kept(i))") == expected, "the wrong items were kept")
  return seconds, problem.digest(found, { kept = kept }, "residue(kept(i))")
end

local function sort(size)
  local n = size.keys
  local unsorted, keys = problem.filled(kpl.view("unsorted", "uint32", n), "noise(i)"), kpl.view("keys", "uint32", n)
  local seconds = timing.median(function() kpl.algo.sort(keys) end, function() kpl.deep_copy(keys, unsorted) end)
  assert(total(n - 1, { keys = keys }, "keys(i) > keys(i + 1)") == 0, "the keys are out of order")
  assert(total(n, { keys = keys }, "residue(keys(i)) - residue(noise(i))") == 0, "the keys have changed")
  return seconds, problem.digest(n, { keys = keys }, "residue(keys(i))")
end

---@type Row[]
return {
  { name = "count", run = count, bytes = function(size) return 4 * size.n end },
  { name = "copy_if", run = copy_if, bytes = function(size) return 6 * size.n end },
  { name = "sort", run = sort },
}
