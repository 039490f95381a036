-- The parameters of a run, and its grid. README.md says what each means.

local mpi = require "kpl.mpi"
local parameters = require "parameters"
local schedule = require "schedule"
local scheme = require "scheme"

--- The grid is of nodes, so it has one more than the cells. Its last cells lie beyond the walls, and mirror the gas.
local function new_grid(cells) return mpi.grid({ cells[1] + 1, cells[2] + 1 }, { halo = scheme.halo }) end

local function check_cells(cells)
  if pcall(new_grid, cells) then return nil end
  return ("there are too few cells for %d ranks: each needs %d along x and y"):format(mpi.size(), scheme.halo)
end

local function check_region(region)
  if region[1] >= region[2] or region[3] >= region[4] then return "a region must end after it starts, along x and y" end
  if region[5] <= 0 or region[6] <= 0 then return "a region's density and energy must be above 0" end
end

local function check_sod(_, run)
  local left = run.region[1]
  local is_tube = #run.region == 1 and left[1] <= 0 and left[3] <= 0 and left[4] >= run.size[2]
  if not is_tube then return "sod_error needs one region, which fills the left of the box" end
  if left[5] * left[6] <= run.gas[1] * run.gas[2] then return "sod_error needs the higher pressure on the left" end
end

local rules = schedule.add_rules({
  { "cells", count = 2, whole = true, least = 8, most = 1e6, check = check_cells },
  { "size", count = 2, above = 0 },
  { "gamma", above = 1, default = 1.4 },
  { "gas", count = 2, above = 0 },
  { "region", count = 6, repeats = true, check = check_region },
  { "first_dt", above = 0, default = 0.04 },
  { "most_dt", above = 0, default = 0.04 },
  { "end_time", above = 0, default = math.huge },
  { "end_step", whole = true, least = 0, default = math.huge },
  { "kinetic_energy", above = 0, default = 0 },
  { "sod_error", above = 0, default = 0, check = check_sod },
}, "hydro")

--- Reads the script's `arg`.
return function(words)
  local run = parameters.read(words, rules)
  if math.min(run.end_time, run.end_step) == math.huge then error(words[1] .. ": give end_time or end_step", 0) end
  run.grid = new_grid(run.cells)
  return run
end
