-- Loading an HDF5 file onto the ranks. Each reads its own part, into a new view. Only once all have done so does any
-- copy that into a view of the script's.

local private = ...
local kpl = private.kpl
local checks = private.import "mpi/checks"

local wire = private.mpi
local spell = checks.spell
local rank, size = wire.public.rank(), wire.public.size()
local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

local NAME = "grid:load_hdf5"

local loading = {}

local function refuse(...) return (checks.refuse(NAME, ...)) end

--- The options of kpl.view among the script's.
local function view_options(name, opts)
  if type(opts) ~= "table" then refuse("the options must be a table, not %s", private.describe(opts)) end
  for key in pairs(opts) do
    if key ~= "into" and key ~= "rows" and key ~= "space" and key ~= "layout" then
      refuse("unknown option '%s'; the options are into, rows, space and layout", tostring(key))
    end
  end
  if opts.rows ~= nil and type(opts.rows) ~= "boolean" then
    refuse("option rows must be a boolean, not %s", private.describe(opts.rows))
  end
  if (opts.into or opts.rows) and name == nil then
    refuse "the options into and rows are for one array, so give its name"
  end
  if opts.into == nil then return { space = opts.space, layout = opts.layout } end
  if private.classify(opts.into) ~= "view" then
    refuse("option into must be a view, not %s", private.describe(opts.into))
  end
  if opts.space or opts.layout then
    refuse "the options space and layout are for a new view, so leave them out with into"
  end
  return { space = "host" }
end

local function has_shape_of(plan, outline)
  local shape = outline:shape()
  for d, cells in ipairs(plan.shape) do
    if shape[d] ~= cells then return false end
  end
  return true
end

--- The owned cells of a grid's view.
local function owned_part(plan, view)
  local picks = {}
  for d = 1, view:rank() do picks[d] = plan.shape[d] and { plan.lo[d], plan.hi[d] } or kpl.ALL end
  return view:sub(unpack(picks))
end

local function load_rows(path, name, outline, options)
  if outline:rank() == 0 then refuse("cannot load %s: '%s' has no dimensions, and so no rows", path, name) end
  local each, extra = math.floor(#outline / size), #outline % size
  local lo, hi = rank * each + math.min(rank, extra), (rank + 1) * each + math.min(rank + 1, extra)
  options.begins = { 0 }
  for d = 2, outline:rank() do options.begins[d] = outline:bounds(d - 1) end
  return private.load_part_of_hdf5(path, name, options, { lo }, { hi })
end

local function load_block(plan, path, name, outline, options)
  local shape, begins = outline:shape(), {}
  for d = 1, #shape do
    begins[d] = plan.shape[d] and plan.lo[d] - plan.halo or outline:bounds(d - 1)
    shape[d] = plan.shape[d] and plan.hi[d] - plan.lo[d] + 2 * plan.halo or shape[d]
  end
  local view = kpl.view(name, outline:type(), shape,
    { space = options.space, layout = options.layout, begins = begins })
  local owned = owned_part(plan, view)
  private.load_part_of_hdf5(path, name, { into = owned }, plan.lo, plan.hi)
  owned:free()
  return view
end

local function load_entry(plan, path, name, outline, options)
  if private.classify(outline) ~= "view" then return outline end
  if has_shape_of(plan, outline) then return load_block(plan, path, name, outline, options) end
  return private.load_part_of_hdf5(path, name, options, {}, {})
end

--- What `into` will take: its owned cells' values if it is on the grid, and otherwise all of them.
local function load_for(plan, path, name, outline, opts, options)
  local into, wanted = opts.into, opts.into:shape()
  local is_on_grid = not opts.rows and checks.is_on_grid(plan, into)
  for d = 1, is_on_grid and #plan.shape or 0 do wanted[d] = plan.shape[d] end
  if opts.rows then wanted[1] = outline:shape()[1] end
  if outline:type() ~= into:type() or spell(outline:shape()) ~= spell(wanted) then
    refuse('cannot load %s: \'%s\' holds %s of shape %s, but view "%s" is for %s of shape %s', path, name,
      tostring(outline:type()), spell(outline:shape()), into:label(), tostring(into:type()), spell(wanted))
  end
  if not opts.rows then
    return private.load_part_of_hdf5(path, name, options, is_on_grid and plan.lo or {}, is_on_grid and plan.hi or {})
  end
  local rows = load_rows(path, name, outline, options)
  if #rows == #into then return rows end
  refuse('cannot load %s: this rank gets %d rows of \'%s\', but view "%s" has %d',
    path, #rows, name, into:label(), #into)
end

local function read(plan, path, name, opts)
  local options = view_options(name, opts)
  local outline = private.outline_hdf5(path, name)
  if name == nil then
    local entries = {}
    for key, each in pairs(outline) do entries[key] = load_entry(plan, path, key, each, options) end
    return entries
  end
  if (opts.into or opts.rows) and private.classify(outline) ~= "view" then
    refuse("cannot load %s: '%s' is one value, and not an array", path, name)
  end
  if opts.into then return load_for(plan, path, name, outline, opts, options) end
  if opts.rows then return load_rows(path, name, outline, options) end
  return load_entry(plan, path, name, outline, options)
end

function loading.hdf5(plan, path, name, opts)
  if opts == nil then opts = {} end
  local loaded = checks.together(NAME, read, plan, path, name, opts)
  wire.share(("%s of %s from %s"):format(NAME, name or "everything", path), 0)
  local into = opts.into
  if not into then return loaded end
  checks.together(NAME, function()
    local part = not opts.rows and checks.is_on_grid(plan, into) and owned_part(plan, into)
    kpl.deep_copy(part or into, loaded)
    if part then part:free() end
    loaded:free()
  end)
  return into
end

return loading
