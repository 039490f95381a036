-- Saving arrays that are spread over the ranks, in the files of kpl.io.
--
-- Rank 0 runs an ordinary save, of *outlines*: views with the whole arrays' shapes, and no memory. As the save needs each
-- box of elements, rank 0 asks the ranks that hold parts of it. The others answer until it asks for array 0.

local private = ...
local kpl = private.kpl
local blocks, checks = private.import "mpi/blocks", private.import "mpi/checks"

local wire = private.mpi
local refuse, spell = checks.refuse, checks.spell
local rank, size = wire.public.rank(), wire.public.size()
local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

local MAX_RANK = 8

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

--- A view that every rank has a copy of. A struct's padding may differ, so only numbers are compared.
local function common_array(view)
  local array = new_array(view, "a common view of", {})
  if type(view:type()) == "string" then array.words = array.words .. " whose hash is " .. wire.fingerprint(view) end
  function array.box_of(peer) return peer == 0 and {} or nil end
  return array
end

-- ---- Bringing a box to rank 0 ----

--- The subview from `lo` up to `hi`, which count from `origin`.
local function part_of(view, origin, lo, hi)
  local picks = {}
  for d = 1, view:rank() do picks[d] = { origin[d] + lo[d], origin[d] + hi[d] } end
  return view:sub(unpack(picks))
end

--- What a peer holds of a box, or nil.
local function held_by(array, peer, start, extents)
  local box, lo, hi = array.box_of(peer), {}, {}
  if not box then return nil end
  for d = 1, #start do
    lo[d], hi[d] = start[d], start[d] + extents[d]
    if box[d] then lo[d], hi[d] = math.max(lo[d], box[d][1]), math.min(hi[d], box[d][2]) end
    if lo[d] >= hi[d] then return nil end
  end
  return lo, hi
end

--- A request holds an array's number, and then `lo` and `hi`.
local function ask(request, peer, number, lo, hi)
  request[0] = number
  for d = 1, #lo do request[d], request[MAX_RANK + d] = lo[d], hi[d] end
  wire.swap(request, peer)
end

local function fill_box(job, array, start, extents, pointer)
  local box, origin = kpl.wrap(pointer, array.view:type(), extents, { space = "host" }), {}
  for d = 1, #start do origin[d] = -start[d] end
  for peer = 0, size - 1 do
    local lo, hi = held_by(array, peer, start, extents)
    if lo then
      local part = part_of(box, origin, lo, hi)
      if peer == 0 then
        local own = part_of(array.view, array.origin, lo, hi)
        kpl.deep_copy(part, own)
        own:free()
      else
        ask(job.request, peer, array.number, lo, hi)
        job.is_waiting = true
        wire.swap(nil, nil, part, peer)
        job.is_waiting = false
      end
      part:free()
    end
  end
  box:free()
end

local function answer(job)
  local array, lo, hi = job.arrays[job.request[0]], {}, {}
  for d = 1, array.view:rank() do lo[d], hi[d] = job.request[d], job.request[MAX_RANK + d] end
  local part = part_of(array.view, array.origin, lo, hi)
  wire.swap(part, 0)
  part:free()
end

--- The other ranks' side of a save. An empty answer tells rank 0 of a failure.
local function serve(job)
  local failure
  while true do
    wire.swap(nil, nil, job.request, 0)
    if job.request[0] == 0 then break end
    local answered, problem = pcall(answer, job)
    if not answered then
      failure = problem
      wire.swap(job.request:sub { 0, 0 }, 0)
    end
  end
  if failure then error(failure, 0) end
end

local function outline_of(array)
  local strides = {}
  for d = 1, #array.shape do strides[d] = 0 end
  local options = { space = "host", strides = strides, begins = array.begins }
  return kpl.view(array.view:label(), array.view:type(), array.shape, options)
end

--- Rank 0's side.
local function write(job)
  local by_data, failure = {}, nil
  function private.supply(data, start, extents, pointer)
    local filled, problem = pcall(fill_box, job, by_data[data], start, extents, pointer)
    failure = problem
    return filled
  end
  local saved, problem = pcall(function()
    for _, array in ipairs(job.arrays) do
      local outline = outline_of(array)
      array.holder[array.key], by_data[outline:data()] = outline, array
    end
    job.save(job.path, job.contents)
  end)
  private.supply = nil
  for peer = 1, size - 1 do ask(job.request, peer, 0, {}, {}) end
  if saved then return true end
  -- A rank that sent no elements has the better words.
  if not (job.is_waiting and tostring(failure):find "wrong size or type") then error(failure or problem, 0) end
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
    job.request = kpl.view("kpl.mpi request", "int64", 1 + 2 * MAX_RANK, { space = "host" })
    describe(job)
  end)
  wire.share(("%s of %d views as %s"):format(name, #job.arrays, path), 0)
  for _, array in ipairs(job.arrays) do
    array.words = ("%s of '%s' (%s)"):format(name, array.key, array.words)
    if array.is_rows then count_rows(array) else wire.share(array.words, 0) end
  end
  checks.together(name, rank == 0 and write or serve, job)
end

function saving.hdf5(plan, path, entries)
  local name = "grid:save_hdf5"
  run(name, private.save_supplied_hdf5, path, function(job)
    for _, key in ipairs(sorted_names(name, "the second argument", entries)) do
      local value = entries[key]
      if type(value) == "table" and value.rows ~= nil then
        add(job, job.contents, key, rows_array(name, key, value.rows))
      elseif private.classify(value) == "view" then
        add(job, job.contents, key, checks.is_on_grid(plan, value) and grid_array(plan, value, 0) or common_array(value))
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
    else
      job.contents.origin = for_each_axis(name, plan, "origin", contents.origin == nil and 0 or contents.origin)
      job.contents.spacing = contents.spacing ~= nil and for_each_axis(name, plan, "spacing", contents.spacing) or nil
    end

    local function field(kind, key, view)
      if private.classify(view) ~= "view" then refuse(name, "'%s' must be a view, not %s", key, private.describe(view)) end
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
