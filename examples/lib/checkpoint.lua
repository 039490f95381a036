-- A run's checkpoint, NAME.h5. Beside the state it holds the step, the parameters that a restart must not change, and a
-- digest of the state, since HDF5 does not notice damage to elements.

local mpi = require "kpl.mpi"
local job = require "job"

local checkpoint = {}

--- A number, or nested lists of them, as text that gives the same numbers back.
local function spell(value)
  if type(value) == "number" then
    local short = ("%.15g"):format(value)
    return tonumber(short) == value and short or ("%.17g"):format(value)
  end
  local words = {}
  for n, each in ipairs(value) do words[n] = spell(each) end
  return words[1] and table.concat(words, " ") or "none"
end

--- The file takes the place of the last one only when it is whole.
---@param fixed string[] the names of the parameters that a restart must not change
---@param entries table as for grid:save_hdf5, with a `step` and a `digest`
function checkpoint.save(run, grid, fixed, entries)
  for _, name in ipairs(fixed) do entries["parameters/" .. name] = spell(run[name]) end
  grid:save_hdf5(run.name .. ".h5", entries)
end

local function exists(path)
  local file, why, code = io.open(path)
  if file then return file:close() end
  local NO_SUCH_FILE = 2
  if code ~= NO_SUCH_FILE then error("cannot open " .. why, 0) end
  return false
end

local function load(path, run, grid, fixed, load_state)
  for _, name in ipairs(fixed) do
    local saved = grid:load_hdf5(path, "parameters/" .. name)
    if saved ~= spell(run[name]) then error(("it has %s = %s, and not %s"):format(name, saved, spell(run[name])), 0) end
  end
  if load_state(path) ~= grid:load_hdf5(path, "digest") then error("it is damaged: its digest is wrong", 0) end
  return math.floor(grid:load_hdf5(path, "step"))
end

--- Goes on from the checkpoint, if the run keeps one and it is there.
---@param load_state fun(path: string): string loads the state, and gives its digest
---@return integer? step that it was saved at
function checkpoint.resume(run, grid, fixed, load_state)
  local path = run.name .. ".h5"
  if run.checkpoint_every == 0 then return nil end
  local is_there = job.attempt(function() return mpi.rank() == 0 and exists(path) end)
  if mpi.allreduce(is_there and 1 or 0) == 0 then return nil end
  local loaded, result = pcall(load, path, run, grid, fixed, load_state)
  job.stop_for(not loaded
    and ("cannot go on from %s: %s\nTo start afresh, remove it or give this run another name."):format(path, result))
  job.stop_for(result > run.end_step and ("%s is at step %d, which is past end_step"):format(path, result))
  return result
end

return checkpoint
