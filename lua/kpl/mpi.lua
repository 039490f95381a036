-- kpl.mpi: the calls of lua/binding/mpi.c, with gathers and grids built on them. Loading it starts MPI.

local private = ...
local kpl = require "kpl"

local wire = private.mpi
local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

wire.start()

local mpi = wire.public
local rank, size = mpi.rank(), mpi.size()

if size > 1 then private.on_failure = wire.abort end

---@param name string of the function that refuses
---@return any # nothing, since it raises; but it may stand for any value
local function refuse(name, format, ...) return (private.raise(name .. ": " .. format:format(...))) end

local function no_more(name, ...)
  for at = select("#", ...), 1, -1 do
    local extra = select(at, ...)
    if extra ~= nil then refuse(name, "too many arguments: the last is %s", private.describe(extra)) end
  end
end

---@return integer? # the value as an integer, if it is a whole number from lo to hi
local function whole(value, lo, hi)
  if type(value) == "number" and value % 1 == 0 and value >= lo and value <= hi then return math.floor(value) end
end

---@param list integer[]
local function spell(list) return "{" .. table.concat(list, ", ") .. "}" end

--- Copies each rank's `block` into a new view on the root.
---@param shape integer[] of the new view
---@param picks_of fun(peer: integer): table[] where a rank's block goes
local function collect(block, root, shape, picks_of)
  if rank ~= root then return wire.swap(block, root) end
  local all = kpl.view(block:label(), block:type(), shape, { space = block:memory(), init = false })
  for peer = 0, size - 1 do
    local part = all:sub(unpack(picks_of(peer)))
    if peer == root then kpl.deep_copy(part, block) else wire.swap(nil, nil, part, peer) end
    part:free()
  end
  return all
end

--- Joins every rank's view along dimension 0, in the order of the ranks.
---@param view kpl.View
---@param root integer? 0 by default
---@return kpl.View? # nil, except on the root
function mpi.gather(view, root, ...)
  no_more("kpl.mpi.gather", ...)
  wire.check(view)
  root = whole(root == nil and 0 or root, 0, size - 1)
    or refuse("kpl.mpi.gather", "the root is %s, but the ranks are 0 to %d", tostring(root), size - 1)
  local block = view:rank() == 0 and view:reshape(1) or view
  local shape = block:shape()
  ---@type any[]
  local any_length = { "n", unpack(shape, 2) }
  local words = ("gather of %s %s to rank %d"):format(tostring(view:type()), spell(any_length), root)
  local starts = { [0] = 0 }
  for peer, rows in ipairs(wire.share(words, shape[1])) do starts[peer] = starts[peer - 1] + rows end
  shape[1] = starts[size]
  return (collect(block, root, shape, function(peer)
    local picks = { { starts[peer], starts[peer + 1] } }
    for d = 2, #shape do picks[d] = kpl.ALL end
    return picks
  end))
end

-- ---- Grids ----

--- How many blocks to cut each dimension from `d` on into, so that `ranks` blocks have the least area between them.
--- Of equals it takes the one that cuts the first dimensions most, since their faces are contiguous.
---@param least integer the fewest cells across a block
---@return integer[]? cuts by dimension; nil if there is no way
---@return number cost the area, over the grid's volume
local function best_cuts(shape, least, ranks, d)
  if d > #shape then return ranks == 1 and {} or nil, 0 end
  local best, best_cost = nil, math.huge
  for count = math.min(ranks, math.max(1, math.floor(shape[d] / least))), 1, -1 do
    if ranks % count == 0 then
      local cuts, cost = best_cuts(shape, least, math.floor(ranks / count), d + 1)
      cost = cost + (count - 1) / shape[d]
      if cuts and cost < best_cost * (1 - 1e-9) then
        cuts[d] = count
        best, best_cost = cuts, cost
      end
    end
  end
  return best, best_cost
end

--- What a grid knows, by dimension. Users see only its methods.
---@class kpl.GridPlan
---@field shape integer[]
---@field halo integer
---@field cuts integer[] blocks across
---@field lo integer[] the first cell that this rank owns
---@field hi integer[] one past the last
---@field below integer[] the neighbours, with holes at the edges
---@field above integer[]

---@type table<table, kpl.GridPlan>
local plans = setmetatable({}, { __mode = "k" })

--- Calls `visit` for each dimension, last first, with a rank's position there and the step to the next rank along it.
---@param visit fun(d: integer, position: integer, step: integer)
local function each_position(plan, peer, visit)
  local step = 1
  for d = #plan.shape, 1, -1 do
    visit(d, math.floor(peer / step) % plan.cuts[d], step)
    step = step * plan.cuts[d]
  end
end

--- The cells that a rank owns. Cells left over go to the first blocks, one each.
---@return integer[][] # {lo, hi} for each dimension
local function block_of(plan, peer)
  local block = {}
  each_position(plan, peer, function(d, position)
    local each, extra = math.floor(plan.shape[d] / plan.cuts[d]), plan.shape[d] % plan.cuts[d]
    block[d] = { position * each + math.min(position, extra), (position + 1) * each + math.min(position + 1, extra) }
  end)
  return block
end

---@class kpl.Grid
local Grid = {}
local grid_class = { __index = Grid, __name = "kpl.grid" }
private.classes.grid = Grid

--- The plan of a grid, for a method that has `...` left over.
local function plan_of(grid, name, ...)
  local plan = plans[grid] or refuse(name, "call it on a grid, with a colon")
  no_more(name, ...)
  return plan
end

--- The plan of a grid, if `view` has the bounds that its views have.
local function plan_for(grid, view, name, ...)
  local plan = plan_of(grid, name, ...)
  wire.check(view)
  local lo, hi, fits = {}, {}, view:rank() == #plan.shape
  for d = 1, #plan.shape do
    lo[d], hi[d] = plan.lo[d] - plan.halo, plan.hi[d] + plan.halo
    fits = fits and view:bounds(d - 1) == lo[d] and view:extent(d - 1) == hi[d] - lo[d]
  end
  if fits then return plan end
  return refuse(name, 'view "%s" does not have the bounds of this grid\'s block with its halo, from %s to %s',
    view:label(), spell(lo), spell(hi))
end

--- This rank's block with its halo, zero-filled and in global indices.
---@param label string?
---@param element string|kpl.Struct
---@return kpl.View
---@overload fun(self: kpl.Grid, element: string|kpl.Struct): kpl.View
function Grid:view(label, element, ...)
  local plan = plan_of(self, "grid:view", ...)
  if element == nil then label, element = nil, label --[[@as string]] end
  local shape, begins = {}, {}
  for d = 1, #plan.shape do shape[d], begins[d] = plan.hi[d] - plan.lo[d] + 2 * plan.halo, plan.lo[d] - plan.halo end
  return (kpl.view(label, element, shape, { begins = begins }))
end

--- The cells that this rank owns.
---@param opts table? as for kpl.mdrange
---@return kpl.Policy
function Grid:range(opts, ...)
  local plan = plan_of(self, "grid:range", ...)
  return (kpl.mdrange(plan.lo, plan.hi, opts))
end

--- Fills the halo from the neighbours. A layer spans the halos of the other dimensions, which carries the corners.
---@param view kpl.View
function Grid:exchange(view, ...)
  local plan = plan_for(self, view, "grid:exchange", ...)
  local halo, picks = plan.halo, {}
  if halo == 0 then return end
  for d = 1, #plan.shape do picks[d] = kpl.ALL end

  local function shift(d, sent, to, received, from)
    picks[d] = { sent, sent + halo }
    local edge = view:sub(unpack(picks))
    picks[d] = { received, received + halo }
    local ghosts = view:sub(unpack(picks))
    picks[d] = kpl.ALL
    if to == rank then kpl.deep_copy(ghosts, edge) else wire.swap(edge, to, ghosts, from) end
    edge:free()
    ghosts:free()
  end

  for d = 1, #plan.shape do
    local lo, hi, below, above = plan.lo[d], plan.hi[d], plan.below[d], plan.above[d]
    if below or above then
      shift(d, lo, below, hi, above)
      shift(d, hi - halo, above, lo - halo, below)
    end
  end
end

--- The whole field, with no halo.
---@param view kpl.View
---@return kpl.View? # nil, except on rank 0
function Grid:gather(view, ...)
  local plan = plan_for(self, view, "grid:gather", ...)
  wire.share(("gather of a grid of %s %s"):format(tostring(view:type()), spell(plan.shape)), 0)
  local owned = view:sub(unpack(block_of(plan, rank)))
  local all = collect(owned, 0, plan.shape, function(peer) return block_of(plan, peer) end)
  owned:free()
  return all
end

local function refuse_grid(...) return (refuse("kpl.mpi.grid", ...)) end

local function read_shape(given)
  if type(given) == "number" then given = { given } end
  if type(given) ~= "table" or #given < 1 or #given > 8 then refuse_grid "the shape must list 1 to 8 extents" end
  local shape, cells = {}, 1.0
  for d = 1, #given do
    shape[d] = whole(given[d], 0, 2 ^ 53) or refuse_grid("an extent must be a whole number, not %s", tostring(given[d]))
    cells = cells * shape[d]
  end
  if cells < size then refuse_grid("there are more ranks (%d) than cells in a grid of %s", size, spell(shape)) end
  return shape
end

local function read_options(opts, shape)
  if opts == nil then opts = {} end
  if type(opts) ~= "table" then refuse_grid("the options must be a table, not a %s", type(opts)) end
  for key in pairs(opts) do
    if key ~= "halo" and key ~= "periodic" then
      refuse_grid("unknown option '%s'; the options are halo and periodic", tostring(key))
    end
  end
  local halo = whole(opts.halo == nil and 1 or opts.halo, 0, 2 ^ 31)
    or refuse_grid("the halo must be a whole number of cells, not %s", tostring(opts.halo))
  local periodic, is_list = {}, type(opts.periodic) == "table" and #opts.periodic == #shape
  for d = 1, #shape do
    periodic[d] = opts.periodic ~= nil and (not is_list or opts.periodic[d])
    if type(periodic[d]) ~= "boolean" or periodic[d] and not is_list then
      refuse_grid("periodic must be a list of %d booleans", #shape)
    end
    if periodic[d] and halo > shape[d] then
      refuse_grid("a halo of %d is wider than the %d cells of periodic dimension %d", halo, shape[d], d - 1)
    end
  end
  return halo, periodic
end

--- Cuts a grid of cells into one block for each rank.
---@param shape integer|integer[]
---@param opts {halo: integer?, periodic: boolean[]?}?
---@return kpl.Grid
function mpi.grid(shape, opts, ...)
  no_more("kpl.mpi.grid", ...)
  shape = read_shape(shape)
  local halo, periodic = read_options(opts, shape)
  local least = math.max(halo, 1)
  local cuts = best_cuts(shape, least, size, 1)
    or refuse_grid("a grid of %s has too few cells for %d ranks: each needs a block at least %d across (halo %d)",
      spell(shape), size, least, halo)

  local plan = { shape = shape, halo = halo, cuts = cuts, lo = {}, hi = {}, below = {}, above = {} }
  for d, bounds in ipairs(block_of(plan, rank)) do plan.lo[d], plan.hi[d] = bounds[1], bounds[2] end
  each_position(plan, rank, function(d, position, step)
    local function neighbour(at)
      if periodic[d] or at >= 0 and at < cuts[d] then return rank + (at % cuts[d] - position) * step end
    end
    plan.below[d], plan.above[d] = neighbour(position - 1), neighbour(position + 1)
  end)
  local grid = setmetatable({}, grid_class)
  plans[grid] = plan
  return grid
end

return mpi
