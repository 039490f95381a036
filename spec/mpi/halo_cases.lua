-- The cases of a grid's halos, for cases.lua.

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local support = require "spec.support"
local assert = require "luassert"
local case = require "spec.mpi.case"

local list, raises = support.list, support.raises
local rank, size = mpi.rank(), mpi.size()

--- Calls `visit(i, j)` for each cell of an mdrange or a view.
local function each_cell(box, visit)
  local i_lo, i_hi = box:bounds(0)
  local j_lo, j_hi = box:bounds(1)
  for i = i_lo, i_hi - 1 do
    for j = j_lo, j_hi - 1 do visit(i, j) end
  end
end

--- A view of a grid whose cell (i, j), halo included, holds value(i, j).
local function field(grid, element, value)
  local view = grid:view(element)
  local host = kpl.create_mirror(view)
  each_cell(host, function(i, j) host:set(i, j, value(i, j)) end)
  kpl.deep_copy(view, host)
  return view
end

local function holds(range, i, j)
  local i_lo, i_hi = range:bounds(0)
  local j_lo, j_hi = range:bounds(1)
  return i >= i_lo and i < i_hi and j >= j_lo and j < j_hi
end

case("one exchange fills views of several types, and takes boundary values from the neighbours", function()
  local triple = kpl.struct("triple", "int16_t a, b, c;")
  local elements = { "double", "int8", triple, "double" }
  local function element(n, number) return n == 3 and { a = n, b = number, c = -number } or number + n end
  for _, periodic in ipairs { { false, false }, { true, false }, { true, true } } do
    local grid, shape = mpi.grid({ 7, 8 }, { halo = 2, periodic = periodic }), { 7, 8 }
    local function wrap(d, at) return periodic[d] and at % shape[d] or at end
    local function clamp(d, at) return periodic[d] and at or math.max(0, math.min(at, shape[d] - 1)) end
    local function number(i, j) return 12 * wrap(1, i) + wrap(2, j) end
    local views = list(4, function(n)
      return field(grid, elements[n + 1], function(i, j)
        return element(n + 1, holds(grid:range(), clamp(1, i), clamp(2, j)) and number(i, j) or -100)
      end)
    end)
    grid:exchange(views)
    for n, view in ipairs(views) do
      local host = kpl.create_mirror_view_and_copy(view)
      each_cell(host, function(i, j) assert.same(element(n, number(i, j)), host:get(i, j)) end)
    end
  end
end)

case("the interior reaches no cell that an exchange fills, and the rim is the rest", function()
  for _, each in ipairs { { 9, 1, false }, { 9, 2, true }, { 4, 2, false }, { 5, 0, true } } do
    local halo = each[2]
    local grid = mpi.grid({ each[1], 7 }, { halo = halo, periodic = { each[3], false } })
    local function before(i, j) return rank * 1e4 + i * 100 + j end
    local filled = field(grid, "double", before)
    grid:exchange(filled)
    filled = kpl.create_mirror_view_and_copy(filled)
    local left, cells = {}, 0
    each_cell(grid:range(), function(i, j)
      local is_touched = false
      each_cell(kpl.mdrange({ i - halo, j - halo }, { i + halo + 1, j + halo + 1 }), function(a, b)
        is_touched = is_touched or filled:get(a, b) ~= before(a, b)
      end)
      assert.equal(not is_touched, holds(grid:interior(), i, j))
      left[i * 100 + j], cells = is_touched, cells + (is_touched and 1 or 0)
    end)
    for _, part in ipairs(grid:rim()) do
      assert.is_true(holds(part, part:bounds(0), (part:bounds(1))))
      each_cell(part, function(i, j)
        assert.is_true(left[i * 100 + j])
        left[i * 100 + j], cells = false, cells - 1
      end)
    end
    assert.equal(0, cells)
  end
end)

local ring = mpi.grid({ 4 * size, 3 }, { periodic = { true, false } })
local first = ring:range():bounds(0)

case("kernels, graphs, other calls and other exchanges run between start_exchange and wait", function()
  local u, v, mean = ring:view("u", "double"), ring:view("v", "double"), ring:view("mean", "double")
  local function smooth(cells)
    kpl.parallel_for(cells, { u = u, mean = mean }, "mean(i, j) = (u(i - 1, j) + u(i + 1, j)) / 2;")
  end
  local inside = kpl.graph(function() smooth(ring:interior()) end)
  for step = 1, 3 do
    kpl.parallel_for(ring:range(), { u = u, v = v, step = step }, "u(i, j) = i * step; v(i, j) = -i;")
    local of_u, of_v = ring:start_exchange { u }, ring:start_exchange(v)
    inside:launch()
    assert.equal(size, mpi.allreduce(1))
    if rank % 2 == 0 then of_v:wait() end
    of_u:wait()
    if rank % 2 == 1 then of_v:wait() end
    for _, cells in ipairs(ring:rim()) do smooth(cells) end
    local below = (first - 1) % (4 * size)
    assert.same({ (below + first + 1) / 2 * step, (first + 1) * step, -below },
      { mean:get(first, 1), mean:get(first + 1, 1), v:get(first - 1, 1) })
  end
end)

case("an exchange keeps its buffer and launches twice; with no neighbours it does nothing", function()
  local function events_of(grid)
    local views, events = { grid:view "double", grid:view "double", grid:view "double" }, {}
    grid:exchange(views)
    local listener = kpl.tools.listen(function(event)
      if event.kind:find "^begin_[pd]" or event.kind == "allocate" then events[#events + 1] = event.name end
    end)
    grid:start_exchange(views):wait()
    listener:close()
    return events
  end
  assert.same({ "kpl.mpi: pack", "kpl.mpi: unpack" }, events_of(ring))
  assert.same({}, events_of(mpi.grid({ 8, 8 }, { halo = size == 1 and 1 or 0 })))
end)

case("a second wait, a forgotten wait and a freed view are errors", function()
  local u = ring:view("u", "double")
  local exchange = ring:start_exchange(u)
  raises(function() ring:exchange { u } end, "halo_cases.lua", 'view "u" is in an earlier exchange')
  raises(function() exchange.wait() end, "colon")
  raises(function() kpl.graph(function() exchange:wait() end) end, "recorded")
  exchange:wait()
  raises(function() exchange:wait() end, "halo_cases.lua", "already")
  exchange = ring:start_exchange(u)
  u:free()
  raises(function() exchange:wait() end, "halo_cases.lua", "view 'u' was freed")
  raises(function() ring:exchange(u) end, "view 'u' was freed")
  raises(function() ring:exchange { rho = ring:view "double" } end, "must be a list")
  raises(function() ring:exchange { 1 } end, "entry 1", "must be a view")
  raises(function() ring:rim { tiles = 1 } end, "tiles")
end)

case("in checked mode, a view that changes between start_exchange and wait is an error", function()
  kpl.configure { checked = true }
  for _, grid in ipairs { ring, mpi.grid { 8, 8 } } do
    local u, v = grid:view("u", "double"), grid:view("v", "double")
    local exchange = grid:start_exchange { u, v }
    kpl.deep_copy(v, 1)
    raises(function() exchange:wait() end, "halo_cases.lua", 'view "v" was changed between start_exchange and wait')
  end
  kpl.configure { checked = false }
end)

case("exchanges that differ between neighbours fail, and later ones work", function()
  if size == 1 then return end
  local line = mpi.grid({ size * 20000 }, { halo = 20000 }) -- too long for MPI to send before it is asked
  local u, v, is_near = line:view "double", line:view "double", rank < 2
  local function fails(fn, ...) if is_near then raises(fn, "halo_cases.lua", ...) else fn() end end
  fails(function() line:exchange(rank == 0 and { u, v } or { u }) end, "{double, double}", "{double}")
  fails(function() line:exchange(rank == 0 and {} or { u }) end, "exchanges differ")
  fails(function() line:exchange(rank == 0 and line:view "int64" or u) end, "exchanges differ")
  fails(function() line:exchange(rank == 0 and 7 or u) end, rank == 0 and "takes a view" or "rank 0 could not start")
  if rank > 0 then fails(function() line:exchange(u) end, "rank 0 is in a collective call") end
  mpi.barrier()
  kpl.deep_copy(u, rank)
  line:exchange(u)
  assert.equal(math.max(rank - 1, 0), u[u:bounds(0)])
end)

case("kpl.finalize() waits for the messages that are on their way", function()
  local exchange = ring:start_exchange(ring:view "double")
  kpl.finalize()
  raises(function() exchange:wait() end, "kpl.finalize")
  ring:exchange(ring:view "double")
end)
