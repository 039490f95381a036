-- Finds the programs that are compared, gives them turns, and collects what they print.
--
-- Each one, kpl's measure.lua included, takes `N KEYS CUBE BODIES SECONDS ROW...` and prints tab-separated lines:
--
--   about   TEXT                  versions and hardware, for the table's heading
--   begin   ROW                   the lines up to the next `begin` are about this row. A `wait` follows at once
--   wait                          its turn is over. It rests until it reads a line, or its input ends
--   result  NAME SECONDS [CHECK]  one way of doing the row; a program may have none, or several
--   error   MESSAGE               the row failed
--   done                          there are no more rows

local findings = require "lib.findings"
local shell = require "lib.shell"

local programs = {}

--- Each runs on its space if Python has its module. JAX has `jax_plugins` only where it was installed for a GPU.
local python_peers = {
  { kind = "cupy", name = "CuPy", module = "cupy", space = "cuda" },
  { kind = "jax", name = "JAX", module = "jax_plugins", space = "cuda" },
  { kind = "numpy", name = "NumPy", module = "numpy", space = "openmp" },
}

local function has_module(name)
  local test = ("import importlib.util as u; exit(not u.find_spec('%s'))"):format(name)
  return select(2, shell.run { "python3", "-c", test }) == 0
end

--- kpl, then the chosen peers that exist for the space. With a `command` other than `kpl`, that is its own peer.
function programs.find(settings, command)
  local built = settings.build .. "/bench"
  local elsewhere = settings.prebuilt or built
  local ours = settings.build .. "/" .. command
  local found = { { name = "kpl", command = { ours, "--space", settings.space, settings.bench .. "/measure.lua" } } }
  if command ~= "kpl" then return found end
  local hand = settings.space == "cuda" and elsewhere .. "/peer-cuda" or built .. "/peer-openmp"
  local paths = { hand = hand, strict = hand .. "-strict", kokkos = elsewhere .. "/peer-kokkos-" .. settings.space }
  for _, kind in ipairs { "hand", "strict", "kokkos" } do
    if settings.against[kind] and shell.is_program(paths[kind]) then
      found[#found + 1] = { name = paths[kind]:match "[^/]*$", command = { paths[kind] } }
    end
  end
  for _, peer in ipairs(python_peers) do
    if settings.against[peer.kind] and settings.space == peer.space and has_module(peer.module) then
      local script = ("%s/peers/%s/main.py"):format(settings.bench, peer.kind)
      found[#found + 1] = { name = peer.name, command = { "python3", script } }
    end
  end
  return found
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

--- Runs a program on `rows[first]` and those after it, and yields the row that it is on whenever it waits. Returns the
--- first row that it did not begin.
local function run_from(program, rows, first, settings, found)
  local process = shell.start(command_line(program, rows, first, settings))
  local function fail(index, message) findings.add_failure(found, rows[index], program.name .. ": " .. message) end

  local current, said, done = first - 1, {}, false
  for line in process.read do
    local kind, text = line:match "^(%l+)\t(.*)$"
    if kind == "about" then
      findings.add_about(found, text)
    elseif kind == "begin" then
      if said.error then fail(current, said.error) end
      current, said = current + 1, {}
    elseif line == "wait" then
      coroutine.yield(current)
      process.write ""
    elseif kind == "result" then
      local name, seconds, check = text:match "^([^\t]*)\t([^\t]*)\t?(.*)$"
      findings.add_result(found, rows[current], program.place, name, tonumber(seconds), tonumber(check))
    elseif kind == "error" then
      said.error = text
    elseif line == "done" then
      done = true
    elseif line ~= "" then
      said[#said + 1] = line
    end
  end

  local crashed = not done or process.status ~= 0
  local message = said.error or crashed and ("ended with status %d. %s"):format(process.status, table.concat(said, " "))
  -- A program that fails before its first row would do so again, so that counts against all its rows.
  local last = current < first and #rows or current
  if message then
    for index = math.max(first, current), last do fail(index, message) end
  end
  return last + 1
end

--- Runs the programs side by side, one at a time, so that each row's samples meet the same load from a machine's other
--- users. If a program dies, the row that it was on fails, and it starts again at the next.
function programs.run(contenders, rows, settings, found)
  local runs = {}
  for index, program in ipairs(contenders) do
    program.place = index
    local take_turn = coroutine.wrap(function()
      local first = 1
      while first <= #rows do first = run_from(program, rows, first, settings, found) end
      return first
    end)
    runs[index] = { take_turn = take_turn, row = take_turn() }
  end
  for row = 1, #rows do
    repeat
      local busy = false
      for _, run in ipairs(runs) do
        if run.row == row then
          shell.sleep(settings.rest_seconds)
          run.row, busy = run.take_turn(), true
        end
      end
    until not busy
  end
end

return programs
