-- kpl on work that a library would do: a histogram, algorithms by key, and algorithms with the user's own join.

local kpl = require "kpl"
local problem = require "lib.problem"
local scatters = require "lib.scatters"
local timing = require "lib.timing"

local formulas = problem.formulas "primitives"

local function histogram(size)
  local n = scatters.items_to_count(size)
  local bin, counts = scatters.places(n, scatters.bins), kpl.view("counts", "int32", scatters.bins)
  local seconds = timing.median(function()
    kpl.parallel_reduce("histogram", n, { bin = bin }, [[ acc[bin(i)] += 1; ]], kpl.array(kpl.sum "int32", 256),
      { into = counts })
  end)
  return seconds, scatters.check(counts, n, "1")
end

local function reduce_by_key(size)
  local n, runs = size.items, math.floor(size.items / 16)
  local keys = formulas:filled(kpl.view("keys", "int32", n), ("run_of(i, %d)"):format(runs))
  local values = problem.waves("values", n)
  local firsts, totals = kpl.view("firsts", "int32", n), kpl.view("totals", "double", n)
  local found
  local seconds = timing.median(function() found = kpl.algo.reduce_by_key(keys, values, firsts, totals) end)
  problem.check_value(found, runs)
  formulas:check_close(firsts:sub { 0, runs }, "i")
  return seconds, formulas:check_close(totals:sub { 0, runs }, ("run_total(i, %d)"):format(runs))
end

local function sort_by_key(size)
  local n = size.keys
  local keys, values = kpl.view("keys", "uint32", n), kpl.view("values", "uint32", n)
  local args = { keys = keys, values = values }
  local seconds = timing.median(function() kpl.algo.sort_by_key(keys, values) end, function()
    kpl.parallel_for("unsort", n, args, [[ keys(i) = noise(i); values(i) = i; ]], { use = formulas.use })
  end)
  local is_wrong = "(i > 0 && keys(i - 1) >= keys(i)) || values(i) >= kpl_size(keys) || keys(i) != noise(values(i))"
  assert(formulas:total(n, args, is_wrong) == 0, "the pairs are out of order, or have changed")
  return seconds, problem.digest(n, args, "residue(values(i))")
end

local larger = "x > y ? x : y"

local function custom_reduce(size)
  local x = formulas:filled(kpl.view("x", "double", size.items), "rising_wave(i)")
  local highest
  local seconds = timing.median(function() highest = kpl.algo.reduce(x, 0, larger) end)
  return seconds, problem.check_value(highest, formulas:total(1, {}, ("highest_so_far(%d)"):format(size.items - 1)))
end

local function custom_scan(size)
  local x = formulas:filled(kpl.view("x", "double", size.items), "rising_wave(i)")
  local highest = kpl.view("highest", "double", size.items)
  local seconds = timing.median(function() kpl.algo.inclusive_scan(x, highest, larger) end)
  return seconds, formulas:check_close(highest, "highest_so_far(i)")
end

---@type Row[]
return {
  { name = "histogram", run = histogram, bytes = function(size) return 4 * scatters.items_to_count(size) end },
  { name = "reduce_by_key", run = reduce_by_key, bytes = function(size) return 12.75 * size.items end },
  { name = "sort_by_key", run = sort_by_key },
  { name = "custom_reduce", run = custom_reduce, bytes = function(size) return 8 * size.items end },
  { name = "custom_scan", run = custom_scan, bytes = function(size) return 16 * size.items end },
}
