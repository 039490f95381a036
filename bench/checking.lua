-- Measures what --checked=all costs on each example: its processor time over that of the serial space, and the growth
-- of its peak memory for each element of its views. The status is 1 if either is over what the manual promises.
--
--   kpl bench/checking.lua

local kpl = require "kpl"

local MOST_SLOWDOWN, MOST_BYTES = 30, 16
local LEAST_ELEMENTS = 1e5 -- With fewer, the peak memory varies by more than they take.

local examples = {
  { "cg.lua", 48 },
  { "heat.lua", 128, 40 },
  { "heat_mpi.lua", 128, 40 },
  { "lennard_jones.lua", 16, 10 },
  { "monte_carlo.lua", 5000000 },
  { "spmv.lua", 200000 },
  { "transpose.lua", 3000 },
  { "tune_tile.lua", 2000 },
}

local bench = arg[0]:match "^(.*)/" or "."
package.path = bench .. "/?.lua;" .. package.path
local shell = require "lib.shell"

--- Runs one example in this process. A compiler is another process, so its time does not count.
local function run_example(path, ...)
  local elements = 0
  for _, name in ipairs { "view", "offset_view" } do
    local make = kpl[name]
    kpl[name] = function(...)
      local view = make(...)
      elements = elements + view:size()
      return view
    end
  end
  _G.arg = { [0] = path, ... }
  dofile(path)
  local peak = assert(shell.read "/proc/self/status"):match "VmHWM:%s*(%d+)"
  print(("measured %f %d %d"):format(os.clock(), peak, elements))
end

if arg[1] then return run_example(...) end

local first = 0
while arg[first - 1] do first = first - 1 end
local function absolute(path) return path:find "^[^/].*/" and os.getenv "PWD" .. "/" .. path or path end
local command, script = absolute(arg[first]), absolute(bench .. "/checking.lua")

--- The best of two runs, of which the second has its kernels in the cache.
local function measure(example, checked)
  local folder = assert(shell.run({ "mktemp", "-d" }):match "^(/[^\n]+)", "cannot make a temporary folder")
  local path = script:gsub("checking.lua$", "../examples/" .. example[1])
  local words = { "env", "-C", folder, command, "--space", "serial", "--checked=" .. checked, script, path }
  for n = 2, #example do words[#words + 1] = example[n] end
  local best = { seconds = math.huge }
  for _ = 1, 2 do
    local output = shell.run(words)
    shell.run { "find", folder, "-mindepth", "1", "-delete" }
    local seconds, peak, elements = output:match "measured (%S+) (%d+) (%d+)"
    assert(seconds, output)
    best = { seconds = math.min(best.seconds, tonumber(seconds)), bytes = 1024 * peak, elements = tonumber(elements) }
  end
  os.remove(folder)
  return best
end

print "| Example | Serial | Checked | Slowdown | Bytes for each element |\n|---|--:|--:|--:|--:|"
local is_kept = true
for _, example in ipairs(examples) do
  if example[1] ~= "heat_mpi.lua" or pcall(require, "kpl.mpi") then
    local plain, checked = measure(example, "0"), measure(example, "all")
    local slowdown = checked.seconds / plain.seconds
    local bytes = plain.elements >= LEAST_ELEMENTS and (checked.bytes - plain.bytes) / plain.elements
    is_kept = is_kept and slowdown <= MOST_SLOWDOWN and (bytes or 0) <= MOST_BYTES
    print(("| %s | %.2f s | %.2f s | %.1f | %s |"):format(
      table.concat(example, " "), plain.seconds, checked.seconds, slowdown, bytes and ("%.1f"):format(bytes) or ""))
  end
end
os.exit(is_kept and 0 or 1)
