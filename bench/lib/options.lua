-- Turns the command line into settings: the space, threads, rows and problem sizes.

local kpl = require "kpl"
local rows = require "lib.rows"
local shell = require "lib.shell"

local options = {}

local usage = [[
usage: bench/run [options]
  --space openmp|cuda  where to run; default: kpl's default space
  --threads N          host threads for every program; default: KPL_THREADS, OMP_NUM_THREADS, or all
  --only NAME,NAME     run only these rows, families or groups
  --against PEER,PEER  run only these peers: hand, strict, kokkos, cupy, jax, numpy; or none
  --seconds S          how long each program samples a row; default: 0.15
  --rounds N           start every program N times, and take the geometric mean
  --quick              small sizes: checks the answers, but says little about speed
  --no-build           use the peers as they were last built
  --peers DIR          take the CUDA and Kokkos peers from DIR, and build only the OpenMP ones
]]

-- Powers of 2. The arrays of a full run are many times larger than the last cache level.
local exponents = {
  cuda = { n = 28, keys = 26, cube = 9, bodies = 17 },
  openmp = { n = 26, keys = 24, cube = 9, bodies = 14 },
  quick = { n = 22, keys = 18, cube = 7, bodies = 11 },
}

local takes_value = {
  space = true, threads = true, only = true, against = true, seconds = true, rounds = true, peers = true,
  quick = false, ["no-build"] = false,
}

local function refuse(message, ...)
  io.stderr:write("bench/run: ", message:format(...), "\n")
  os.exit(2)
end

--- A line for each group, and under it one for each family and its rows.
local function row_names()
  local lines = {}
  for _, group in ipairs(rows.groups) do
    lines[#lines + 1] = group.name
    for _, family in ipairs(group.families) do
      local names = {}
      for index, row in ipairs(require("rows." .. family)) do names[index] = row.name end
      lines[#lines + 1] = ("  %s: %s"):format(family, table.concat(names, ", "))
    end
  end
  return table.concat(lines, "\n")
end

local function read_flags(words)
  local flags, index = {}, 1
  while words[index] do
    local word = words[index]
    if word == "--help" then
      io.write(usage, "groups, families and rows:\n", row_names(), "\n")
      os.exit(0)
    end
    local name = word:match "^%-%-(.+)"
    if takes_value[name] == nil then refuse("unknown option '%s'\n%s", word, usage) end
    if takes_value[name] then
      index = index + 1
      flags[name] = words[index] or refuse("%s needs a value", word)
    else
      flags[name] = true
    end
    index = index + 1
  end
  return flags
end

local function names_in(list) return (list .. ","):gmatch "([^,]*)," end

local function choose_rows(only, space)
  local wanted, chosen = {}, {}
  if only then
    for name in names_in(only) do
      local set = rows.named[name] and { rows.named[name] } or rows.sets[name]
      if not set then refuse("there is no row, family or group '%s'; these exist:\n%s", name, row_names()) end
      for _, row in ipairs(set) do wanted[row] = true end
    end
  end
  for _, row in ipairs(rows.all) do
    if (wanted[row] or not only) and (space == "cuda" or not row.gpu_only) then chosen[#chosen + 1] = row end
  end
  if #chosen == 0 then refuse "those rows need a GPU" end
  return chosen
end

--- The set of the kinds of peer to run.
local function choose_peers(against)
  local all, chosen = { hand = true, strict = true, kokkos = true, cupy = true, jax = true, numpy = true }, {}
  if not against then return all end
  if against == "none" then return chosen end
  for name in names_in(against) do
    chosen[name] = all[name]
      or refuse("there is no peer '%s'; the peers are hand, strict, kokkos, cupy, jax and numpy", name)
  end
  return chosen
end

local function choose_seconds(given, quick)
  if not given then return quick and 0.01 or 0.15 end
  return tonumber(given:match "^[%d.]+$" or "") or refuse("--seconds must be a number, not '%s'", given)
end

local function choose_threads(given)
  -- nproc answers with OMP_NUM_THREADS where that is set.
  local text = given or os.getenv "KPL_THREADS" or shell.run { "nproc" }
  return tonumber(text:match "^([1-9]%d*)%s*$" or refuse("the number of threads must be 1 or more, not '%s'", text))
end

--- Wrong usage ends the program with status 2.
---@param words string[]
function options.parse(words)
  local flags = read_flags(words)
  local space = flags.space or kpl.space():name()
  if space ~= "openmp" and space ~= "cuda" then refuse("--space must be openmp or cuda, not '%s'", space) end
  local sizes = {}
  for name, exponent in pairs(exponents[flags.quick and "quick" or space]) do sizes[name] = math.floor(2 ^ exponent) end
  return {
    space = space,
    threads = choose_threads(flags.threads),
    rows = choose_rows(flags.only, space),
    against = choose_peers(flags.against),
    sizes = rows.complete_sizes(sizes),
    sampling_seconds = choose_seconds(flags.seconds, flags.quick),
    -- OpenMP's threads spin for some milliseconds before they sleep.
    rest_seconds = space == "openmp" and not flags.quick and 0.015 or 0,
    rounds = tonumber((flags.rounds or "1"):match "^[1-9]%d*$" or refuse "the number of rounds must be 1 or more"),
    no_build = flags["no-build"],
    prebuilt = flags.peers,
    -- The GPU's peers have no OpenMP, so binding would tie down kpl alone.
    proc_bind = space == "cuda" and "false" or os.getenv "BENCH_PROC_BIND",
    places = os.getenv "BENCH_PLACES",
  }
end

return options
