-- When a run reports and saves, and what it calls its files. README.md says what each parameter means.

local mpi = require "kpl.mpi"
local job = require "job"

local schedule = {}

local KINDS = { "report", "vtk", "picture", "checkpoint" }

--- Adds the parameters that all the applications have to those of one.
function schedule.add_rules(rules, default_name)
  rules[#rules + 1] = { "name", text = true, default = default_name }
  for _, kind in ipairs(KINDS) do
    rules[#rules + 1] = { kind .. "_every", whole = true, least = 0, default = kind == "report" and 100 or 0 }
  end
  return rules
end

--- Stops a run that could not save, before it has done any work.
function schedule.check_folder(run)
  local problem
  if mpi.rank() == 0 and run.vtk_every + run.picture_every + run.checkpoint_every > 0 then
    local path = run.name .. ".trial"
    local file, why = io.open(path, "a")
    problem = not file and ("cannot save files with name = %s: %s"):format(run.name, tostring(why):match ".*: (.*)")
    if file and file:close() then os.remove(path) end
  end
  job.stop_for(problem)
end

--- Which of `report`, `vtk`, `picture` and `checkpoint` are due after a step.
---@return table<string, boolean>
function schedule.due(run, step, is_last)
  local due = {}
  for _, kind in ipairs(KINDS) do
    local every = run[kind .. "_every"]
    due[kind] = every > 0 and (is_last or step % every == 0)
  end
  return due
end

--- How many more steps there are until anything is due.
function schedule.steps_free(run, step)
  local steps = math.huge
  for _, kind in ipairs(KINDS) do
    local every = run[kind .. "_every"]
    if every > 0 then steps = math.min(steps, every - step % every) end
  end
  return steps
end

function schedule.path(run, step, ending) return ("%s-%06d%s"):format(run.name, step, ending) end

return schedule
