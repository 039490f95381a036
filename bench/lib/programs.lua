-- Finds and runs the programs that are compared, and collects what they print.
--
-- Each one, kpl's measure.lua included, takes `N KEYS CUBE BODIES SECONDS ROW...` and prints tab-separated lines:
--
--   about   TEXT                  versions and hardware, for the table's heading
--   begin   ROW                   the lines up to the next `begin` are about this row
--   result  NAME SECONDS [CHECK]  one way of doing the row; a program may have none, or several
--   error   MESSAGE               the row failed
--   done                          every row has had its turn

local shell = require "lib.shell"

local programs = {}

--- kpl, then the peers that exist for the space. A `row` with a command of its own is its own peer.
function programs.find(settings, row)
  local built = settings.build .. "/bench"
  local elsewhere = settings.prebuilt or built
  local command = settings.build .. "/" .. (row and row.command or "kpl")
  local found = { { name = "kpl", command = { command, "--space", settings.space, settings.bench .. "/measure.lua" } } }
  if row and row.command then return found end
  for _, path in ipairs {
    settings.space == "cuda" and elsewhere .. "/peer-cuda" or built .. "/peer-openmp",
    elsewhere .. "/peer-kokkos-" .. settings.space,
  } do
    if shell.is_program(path) then found[#found + 1] = { name = path:match "[^/]*$", command = { path } } end
  end
  local has_cupy = { "python3", "-c", "import importlib.util as u; exit(not u.find_spec('cupy'))" }
  if settings.space == "cuda" and select(2, shell.run(has_cupy)) == 0 then
    found[#found + 1] = { name = "CuPy", command = { "python3", settings.bench .. "/peers/cupy/main.py" } }
  end
  return found
end

--- An empty record of a run. `outcomes[name]` has kpl's result, the peers' results and the failures of one row.
function programs.new_findings(rows)
  local findings = { about = {}, outcomes = {} }
  for _, row in ipairs(rows) do findings.outcomes[row.name] = { peers = {}, failures = {} } end
  return findings
end

local function command_line(program, rows, first, settings)
  local sizes = settings.sizes
  local words = {
    "env",
    "KPL_THREADS=" .. settings.threads,
    "OMP_NUM_THREADS=" .. settings.threads,
    "OMP_PROC_BIND=" .. settings.proc_bind,
    "OMP_PLACES=" .. settings.places,
    -- Keeps the throw-away kernels of first_launch out of the user's cache.
    "KPL_CACHE_DIR=" .. settings.build .. "/bench-cache",
  }
  for _, word in ipairs(program.command) do words[#words + 1] = word end
  for _, word in ipairs { sizes.n, sizes.keys, sizes.cube, sizes.bodies, settings.sampling_seconds } do
    words[#words + 1] = word
  end
  for index = first, #rows do words[#words + 1] = rows[index].name end
  return words
end

local function add_about(findings, text)
  for _, known in ipairs(findings.about) do
    if known == text then return end
  end
  table.insert(findings.about, text)
end

local function add_result(outcome, text)
  local name, seconds, check = text:match "^([^\t]*)\t([^\t]*)\t?(.*)$"
  local result = { name = name, seconds = tonumber(seconds), check = tonumber(check) }
  local function faster(earlier) return earlier and earlier.seconds < result.seconds and earlier or result end
  if name == "kpl" then
    outcome.kpl = faster(outcome.kpl)
    return
  end
  local place = 1
  while outcome.peers[place] and outcome.peers[place].name ~= name do place = place + 1 end
  outcome.peers[place] = faster(outcome.peers[place])
end

--- Starts a program once, on `rows[first]` and those after it. Returns the first row that has not had its turn.
local function run_from(program, rows, first, settings, findings)
  local output, status = shell.run(command_line(program, rows, first, settings))
  local function fail(index, message)
    table.insert(findings.outcomes[rows[index].name].failures, program.name .. ": " .. message)
  end

  local current, said, done = first - 1, {}, false
  for line in output:gmatch "[^\n]+" do
    local kind, text = line:match "^(%l+)\t(.*)$"
    if kind == "about" then
      add_about(findings, text)
    elseif kind == "begin" then
      if said.error then fail(current, said.error) end
      current, said = current + 1, {}
    elseif kind == "result" then
      add_result(findings.outcomes[rows[current].name], text)
    elseif kind == "error" then
      said.error = text
    elseif line == "done" then
      done = true
    else
      said[#said + 1] = line
    end
  end

  local crashed = not done or status ~= 0
  local message = said.error or crashed and ("ended with status %d. %s"):format(status, table.concat(said, " "))
  -- A program that fails before its first row would do so again, so that counts against all its rows.
  local last = current < first and #rows or current
  if message then
    for index = math.max(first, current), last do fail(index, message) end
  end
  return last + 1
end

--- Runs a program on some rows. If it dies, the row that it was on fails, and it starts again at the next.
function programs.run(program, rows, settings, findings)
  local first = 1
  while first <= #rows do first = run_from(program, rows, first, settings, findings) end
end

return programs
