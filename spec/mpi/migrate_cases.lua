-- The cases of mpi.migrate and of a cell's owner, for cases.lua.

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local support = require "spec.support"
local assert = require "luassert"
local case = require "spec.mpi.case"

local list, raises = support.list, support.raises
local rank, size = mpi.rank(), mpi.size()

local function ints(values, label)
  local view = kpl.view(label, "int32", #values)
  if #values > 0 then kpl.deep_copy(view, kpl.from_table("int32", values)) end
  return view
end

case("migrate orders what arrives by sender, and then by index", function()
  local patterns = {
    { function(peer) return 300 + peer end, function(peer, i) return (i * i + math.floor(i / 5) + peer) % size end },
    { function(peer) return peer == size - 1 and 0 or 9 end, function() return size - 1 end },
    { function() return 5 end, function(peer) return peer end },
    { function() return 0 end },
  }
  for _, pattern in ipairs(patterns) do
    local count, destination, expected = pattern[1], pattern[2], {}
    for peer = 0, size - 1 do
      for i = 0, count(peer) - 1 do
        if destination(peer, i) == rank then expected[#expected + 1] = 1000 * peer + i end
      end
    end
    local ids = ints(list(count(rank), function(i) return 1000 * rank + i end))
    local moved = mpi.migrate(ids, ints(list(count(rank), function(i) return destination(rank, i) end)))
    assert.same(expected, moved:to_table())
  end
end)

case("migrate takes rows of any type, layout and begins, and leaves the old views alone", function()
  local pair, from = kpl.struct("pair", "int8_t a; double b;"), (rank - 1) % size
  local pairs = kpl.from_table("pairs", pair, { { a = rank, b = 0.5 }, { a = rank, b = 1.5 } })
  local rows = kpl.from_table("double", { { rank, 1 }, { rank, 2 } }, { layout = "left", begins = { 3, -1 } })
  local moved = mpi.migrate({ pairs, rows }, kpl.offset_view(ints { (rank + 1) % size, (rank + 1) % size }, { -4 }))
  assert.same({ { a = from, b = 0.5 }, { a = from, b = 1.5 } }, moved[1]:to_table())
  assert.same({ { from, 1 }, { from, 2 } }, moved[2]:to_table())
  assert.same({ "pairs", "left", 0, -1 },
    { moved[1]:label(), moved[2]:layout(), moved[2]:bounds(0), (moved[2]:bounds(1)) })
  assert.equal(rank, rows:get(3, -1))
end)

case("one rank's mistake in migrate raises on all", function()
  local is_culprit, x = rank == size - 1, ints({ 1, 2, 3 }, "x")
  local function fails(views, ranks, ...)
    raises(function() mpi.migrate(is_culprit and views or x, is_culprit and ranks or ints { 0, 0, 0 }) end,
      "migrate_cases.lua", is_culprit and "kpl.mpi.migrate" or ("rank %d failed"):format(size - 1), ...)
  end
  fails(x, ints({ 0, size, -1 }, "to"),
    ('element 1 of view "to" is %d, but the ranks are 0 to %d'):format(size, size - 1))
  fails(x, ints { 0, 0, -1 }, "element 2", "is -1")
  fails(x, ints { 0, 0 }, 'view "x" has the shape {3}', "2 elements")
  fails(x, kpl.view("double", 3), "integers", "double")
  fails({ x, "y" }, x, "entry 2")
  if size > 1 then
    raises(function() mpi.migrate(is_culprit and { x, x } or x, ints { 0, 0, 0 }) end, "calls differ", "int32 {n}")
  end
  assert.equal(rank == 0 and 3 * size or 0, #mpi.migrate(x, ints { 0, 0, 0 }))
end)

case("a kernel finds the rank that owns a cell", function()
  local grid = mpi.grid({ 7, 6 }, { periodic = { true, false } })
  local owners = grid:view "int32"
  kpl.deep_copy(owners, rank)
  local truth = grid:gather(owners) or kpl.view("int32", { 7, 6 })
  mpi.broadcast(truth)
  assert.equal(0, kpl.parallel_reduce(kpl.mdrange({ -15, -2 }, { 15, 8 }), { truth = truth },
    "acc += owner(i, j) != (j < 0 || j >= 6 ? -1 : truth((i + 21) % 7, j));", { use = { grid:owner() } }))
  raises(function() grid:owner "a b" end, "grid:owner", "name")
end)
