-- kpl on its containers: scatters and the hash map.

local kpl = require "kpl"
local problem = require "lib.problem"
local scatters = require "lib.scatters"
local timing = require "lib.timing"

local cells = 2097152

local function scatter_bins(size)
  local n = scatters.items_to_count(size)
  local bin, counts = scatters.places(n, scatters.bins), kpl.view("counts", "int32", scatters.bins)
  local args = { bin = bin, counts = kpl.scatter(counts) }
  local seconds = timing.median(function() kpl.parallel_for("scatter bins", n, args, [[ counts(bin(i)) += 1; ]]) end,
    function() kpl.deep_copy(counts, 0) end)
  return seconds, scatters.check(counts, n, "1")
end

local function scatter_cells(size)
  local n, sums = size.items, kpl.view("sums", "double", cells)
  local args = { cell = scatters.places(n, cells), x = problem.waves("x", n), sums = kpl.scatter(sums) }
  local seconds = timing.median(function() kpl.parallel_for("scatter cells", n, args, [[ sums(cell(i)) += x(i); ]]) end,
    function() kpl.deep_copy(sums, 0) end)
  return seconds, scatters.check(sums, n, "wave(i)")
end

--- An empty map, a function that fills half of it, and the number of keys that it then holds.
local function new_map(size)
  local count = math.floor(size.items / 4)
  local map = kpl.hash_map("map", "int64", "double", 2 * count)
  local keys = problem.formulas("containers"):filled(kpl.view("keys", "int64", count), "key_of(i)")
  local values = problem.waves("values", count)
  return map, function()
    kpl.parallel_for("insert", count, { map = map, keys = keys, values = values }, [[
      kpl_map_insert(map, keys(i), values(i));
    ]])
  end, count
end

local function map_insert(size)
  local map, insert_all, count = new_map(size)
  local seconds = timing.median(insert_all, function() map:clear() end)
  local is_wrong = "kpl_map_find(map, key_of(i)) < 0 || map(kpl_map_find(map, key_of(i))) != wave(i)"
  local wrong = problem.formulas("containers"):total(count, { map = map }, is_wrong)
  assert(wrong == 0, "some keys are missing or have the wrong value")
  return seconds, problem.check_value(map:size(), count)
end

local function map_find(size)
  local formulas = problem.formulas "containers"
  local map, insert_all, count = new_map(size)
  insert_all()
  local keys = formulas:filled(kpl.view("keys", "int64", count), ("key_of(sought(i, %d))"):format(count))
  local found = kpl.view("found", "double", count)
  local seconds = timing.median(function()
    kpl.parallel_for("find", count, { map = map, keys = keys, found = found }, [[
      int64_t slot = kpl_map_find(map, keys(i));
      found(i) = slot < 0 ? 0 : map(slot);
    ]])
  end)
  return seconds, formulas:check_close(found, ("found_value(i, %d)"):format(count))
end

---@type Row[]
return {
  { name = "scatter_bins", run = scatter_bins, bytes = function(size) return 4 * scatters.items_to_count(size) end },
  { name = "scatter_cells", run = scatter_cells },
  { name = "map_insert", run = map_insert },
  { name = "map_find", run = map_find },
}
