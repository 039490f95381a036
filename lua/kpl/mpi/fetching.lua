-- How rank 0 saves arrays that are spread over the ranks.
--
-- It runs an ordinary save of *outlines*: views with the whole arrays' shapes, and no memory. As the save needs each
-- box of elements, rank 0 asks the ranks that hold parts of it. The others answer until it asks for array 0.

local private = ...
local kpl = private.kpl

local wire = private.mpi
local rank, size = wire.public.rank(), wire.public.size()
local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

local MAX_RANK = 8

local fetching = {}

function fetching.new_request() return kpl.view("kpl.mpi request", "int64", 1 + 2 * MAX_RANK, { space = "host" }) end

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
  if saved then return end
  -- A rank that sent no elements has the better words.
  if not (job.is_waiting and tostring(failure):find "wrong size or type") then error(failure or problem, 0) end
end

--- This rank's side of a save. It may fail on one rank alone.
---@param job {save: function, path: string, contents: table, arrays: kpl.SpreadArray[], request: kpl.View}
function fetching.run(job)
  if rank == 0 then write(job) else serve(job) end
end

return fetching
