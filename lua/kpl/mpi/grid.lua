-- mpi.grid, and the methods of a grid.

local private = ...
local kpl = private.kpl
local blocks, checks = private.import "mpi/blocks", private.import "mpi/checks"
local gather, halos = private.import "mpi/gather", private.import "mpi/halos"
local loading, saving = private.import "mpi/loading", private.import "mpi/saving"

local wire = private.mpi
local no_more, refuse, spell, whole = checks.no_more, checks.refuse, checks.spell, checks.whole
local rank, size = wire.public.rank(), wire.public.size()
local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

---@type table<table, kpl.GridPlan>
local plans = setmetatable({}, { __mode = "k" })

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

--- The owned cells whose stencils reach nothing that an exchange fills.
---@param opts table? as for kpl.mdrange
---@return kpl.Policy
function Grid:interior(opts, ...)
  local lo, hi = blocks.interior(plan_of(self, "grid:interior", ...))
  return (kpl.mdrange(lo, hi, opts))
end

--- The other owned cells.
---@param opts table? as for kpl.mdrange
---@return kpl.Policy[]
function Grid:rim(opts, ...)
  local plan, slabs = plan_of(self, "grid:rim", ...), {}
  kpl.mdrange(plan.lo, plan.hi, opts) -- bad options are refused on a rank with no rim too
  blocks.each_rim_slab(plan, function(lo, hi) slabs[#slabs + 1] = kpl.mdrange(lo, hi, opts) end)
  return slabs
end

--- Fills the halos from the neighbours.
---@param views kpl.View|kpl.View[]
function Grid:exchange(views, ...) halos.exchange(plan_of(self, "grid:exchange", ...), views) end

--- Starts the same, and gives an object whose `wait` ends it.
---@param views kpl.View|kpl.View[]
function Grid:start_exchange(views, ...) return (halos.start(plan_of(self, "grid:start_exchange", ...), views)) end

--- The whole field, with no halo.
---@param view kpl.View
---@return kpl.View? # nil, except on rank 0
function Grid:gather(view, ...)
  local plan = plan_of(self, "grid:gather", ...)
  wire.check(view)
  checks.on_grid("grid:gather", plan, view)
  wire.share(("gather of a grid of %s %s"):format(tostring(view:type()), spell(plan.shape)), 0)
  local owned = view:sub(unpack(blocks.block_of(plan, rank)))
  local all = gather.collect(owned, 0, plan.shape, function(peer) return blocks.block_of(plan, peer) end)
  owned:free()
  return all
end

--- A library with a function that gives the rank that owns a cell.
---@param name string? of the function; "owner" by default
---@return kpl.Library
function Grid:owner(name, ...)
  local plan = plan_of(self, "grid:owner", ...)
  if name == nil then name = "owner" end
  if type(name) ~= "string" or not name:find "^[%a_][%w_]*$" then
    refuse("grid:owner", "the name must be that of a C function, not %s", private.describe(name))
  end
  return (kpl.library(blocks.owner_source(plan, name)))
end

function Grid:save_hdf5(path, entries, ...) saving.hdf5(plan_of(self, "grid:save_hdf5", ...), path, entries) end
function Grid:save_vtk(path, contents, ...) saving.vtk(plan_of(self, "grid:save_vtk", ...), path, contents) end

function Grid:load_hdf5(path, name, opts, ...)
  local plan = plan_of(self, "grid:load_hdf5", ...)
  if type(name) == "table" and opts == nil then name, opts = nil, name end
  return (loading.hdf5(plan, path, name, opts))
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
return function(shape, opts, ...)
  no_more("kpl.mpi.grid", ...)
  shape = read_shape(shape)
  local halo, periodic = read_options(opts, shape)
  local grid = setmetatable({}, grid_class)
  plans[grid] = blocks.plan(shape, halo, periodic, rank, size)
    or refuse_grid("a grid of %s has too few cells for %d ranks: each needs a block at least %d across (halo %d)",
      spell(shape), size, math.max(halo, 1), halo)
  return grid
end
