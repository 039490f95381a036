-- grid:save_hdf5 and grid:save_vtk: which part of each array of the file a rank holds. fetching.lua brings the parts.

local private = ...
local blocks, checks = private.import "mpi/blocks", private.import "mpi/checks"
local fetching = private.import "mpi/fetching"

local wire = private.mpi
local refuse, spell = checks.refuse, checks.spell
local rank, size = wire.public.rank(), wire.public.size()

local saving = {}

--- An array of the file. Boxes count from 0, and may leave out the last dimensions, which are then whole.
---@class kpl.SpreadArray
---@field view kpl.View this rank's
---@field words string what the ranks must agree on
---@field shape integer[] of the whole
---@field origin integer[] where the whole's first element would be, in the indices of `view`
---@field begins integer[] of the whole
---@field box_of fun(peer: integer): integer[][]? the part that a rank holds
---@field is_rows boolean?

local function new_array(view, kind, shape)
  local array = { view = view, shape = view:shape(), origin = {}, begins = {} }
  for d = 1, view:rank() do
    array.shape[d] = shape[d] or array.shape[d]
    array.origin[d] = view:bounds(d - 1)
    array.begins[d] = shape[d] and 0 or array.origin[d]
  end
  array.words = ("%s %s %s"):format(kind, tostring(view:type()), spell(array.shape))
  return array
end

--- A grid's view. With an `extra` of 1, it includes the first layer of the halo at the upper edges.
local function grid_array(plan, view, extra)
  local shape = {}
  for d, cells in ipairs(plan.shape) do shape[d] = cells + extra end
  local array = new_array(view, "on a grid,", shape)
  for d = 1, #shape do array.origin[d] = 0 end
  function array.box_of(peer)
    local box = blocks.block_of(plan, peer)
    for d, bounds in ipairs(box) do bounds[2] = bounds[2] == plan.shape[d] and shape[d] or bounds[2] end
    return box
  end
  return array
end

--- The rows of all the ranks, in turn. count_rows completes it.
local function rows_array(name, key, view)
  if private.classify(view) ~= "view" or view:rank() == 0 then
    refuse(name, "the rows of '%s' must be a view with at least one dimension, not %s", key, private.describe(view))
  end
  local array = new_array(view, "rows of", { "n" })
  array.is_rows = true
  return array
end

local function count_rows(array)
  local starts = { [0] = 0 }
  for peer, rows in ipairs(wire.share(array.words, #array.view)) do starts[peer] = starts[peer - 1] + rows end
  array.shape[1], array.origin[1] = starts[size], array.origin[1] - starts[rank]
  function array.box_of(peer) return { { starts[peer], starts[peer + 1] } } end
end

--- A view that every rank has a copy of.
local function common_array(view)
  local array = new_array(view, "a common view of", {})
  array.words = ("%s from %s whose hash is %s"):format(array.words, spell(array.begins), wire.fingerprint(view))
  function array.box_of(peer) return peer == 0 and {} or nil end
  return array
end

-- ---- Saves ----

--- Adds an array to the job. Its outline will go to holder[key].
local function add(job, holder, key, array)
  table.insert(job.arrays, array)
  array.number, array.holder, array.key = #job.arrays, holder, key
end

--- The keys of a table, in an order that is the same on every rank.
local function sorted_names(name, what, given)
  if type(given) ~= "table" then
    refuse(name, "%s must be a table such as {name = view}, not %s", what, private.describe(given))
  end
  local names = {}
  for key in pairs(given) do
    if type(key) ~= "string" then refuse(name, "each name must be a string, not %s", private.describe(key)) end
    names[#names + 1] = key
  end
  table.sort(names)
  return names
end

--- `describe(job)` lists the arrays, and fills `job.contents` with the rest of what `save` takes.
local function run(name, save, path, describe)
  local job = { save = save, path = path, arrays = {}, contents = {} }
  checks.together(name, function()
    if type(path) ~= "string" then refuse(name, "the path must be a string, not %s", private.describe(path)) end
    job.request = fetching.new_request()
    describe(job)
  end)
  wire.share(("%s of %d view(s) as %s"):format(name, #job.arrays, path), 0)
  for _, array in ipairs(job.arrays) do
    array.words = ("%s of '%s' (%s)"):format(name, array.key, array.words)
    if array.is_rows then count_rows(array) else wire.share(array.words, 0) end
  end
  checks.together(name, fetching.run, job)
end

function saving.hdf5(plan, path, entries)
  local name = "grid:save_hdf5"
  run(name, private.save_supplied_hdf5, path, function(job)
    for _, key in ipairs(sorted_names(name, "the second argument", entries)) do
      local value = entries[key]
      if type(value) == "table" and value.rows ~= nil then
        if next(value, (next(value))) then refuse(name, "'%s' must be {rows = view}, with nothing else", key) end
        add(job, job.contents, key, rows_array(name, key, value.rows))
      elseif private.classify(value) == "view" then
        local is_on_grid = checks.is_on_grid(plan, value)
        add(job, job.contents, key, is_on_grid and grid_array(plan, value, 0) or common_array(value))
      else
        job.contents[key] = value
      end
    end
  end)
end

--- Without lists in `origin` or `spacing`, kpl.io would take the fields' components for further axes.
local function for_each_axis(name, plan, key, given)
  if type(given) ~= "table" then
    local list = {}
    for d = 1, #plan.shape do list[d] = given end
    return list
  end
  if #given == #plan.shape then return given end
  refuse(name, "%s has %d numbers, but the grid has %d dimensions", key, #given, #plan.shape)
end

function saving.vtk(plan, path, contents)
  local name = "grid:save_vtk"
  run(name, private.save_supplied_vtk, path, function(job)
    for _, key in ipairs(sorted_names(name, "the second argument", contents)) do job.contents[key] = contents[key] end
    local has_particles = contents.points ~= nil
    local has_cells = type(contents.cell) == "table" and next(contents.cell) ~= nil
    if has_particles then
      add(job, job.contents, "points", rows_array(name, "points", contents.points))
    elseif #plan.shape > 3 then
      refuse(name, "VTK's grids have 1 to 3 dimensions, and this one has %d", #plan.shape)
    else
      job.contents.origin = for_each_axis(name, plan, "origin", contents.origin == nil and 0 or contents.origin)
      job.contents.spacing = contents.spacing ~= nil and for_each_axis(name, plan, "spacing", contents.spacing) or nil
    end

    local function field(kind, key, view)
      if private.classify(view) ~= "view" then
        refuse(name, "'%s' must be a view, not %s", key, private.describe(view))
      end
      if has_particles then
        local array = rows_array(name, key, view)
        if #view == #contents.points then return array end
        refuse(name, "'%s' has %d rows, but there are %d points", key, #view, #contents.points)
      end
      checks.on_grid(name, plan, view, true)
      local extra = kind == "point" and has_cells and 1 or 0
      if extra > plan.halo then refuse(name, "point fields beside cell fields need a halo, for their last points") end
      return grid_array(plan, view, extra)
    end

    for _, kind in ipairs { "cell", "point" } do
      if contents[kind] ~= nil then
        job.contents[kind] = {}
        for _, key in ipairs(sorted_names(name, "option " .. kind, contents[kind])) do
          add(job, job.contents[kind], key, field(kind, key, contents[kind][key]))
        end
      end
    end
  end)
end

return saving
