-- What a small launch costs on a CPU while another process keeps a core busy. Threads that wait for each other suffer
-- badly when one of them loses its core, so the yardstick is the same launch on one thread.
--
--   kpl --space openmp bench/neighbour.lua [THREADS]

local kpl = require "kpl"

local SECONDS, BATCH = 0.5, 20

local threads = tonumber(arg[1]) or kpl.space():concurrency()

-- The first is too small to repay threads on most machines, and the second is not.
local grids = {}
for index, shape in ipairs { { 64, 32 }, { 256, 256 } } do
  local u = kpl.view("u", "double", shape)
  grids[index] = { name = table.concat(shape, " × "), u = u, cells = kpl.mdrange(u), launches = 0 }
end

local function launch_batch(grid)
  for _ = 1, BATCH do kpl.parallel_for("count", grid.cells, { u = grid.u }, [[ u(i, j) += 1; ]]) end
  grid.launches = grid.launches + BATCH
end

--- The mean microseconds of a launch. A median would hide the stalls, which are the point.
local function time_launch(grid, thread_count)
  kpl.configure { threads = thread_count }
  launch_batch(grid)
  local start, before = kpl.time(), grid.launches
  repeat launch_batch(grid) until kpl.time() > start + SECONDS
  return (kpl.time() - start) / (grid.launches - before) * 1e6
end

local function print_lines(machine)
  for _, grid in ipairs(grids) do
    local one, all = time_launch(grid, 1), time_launch(grid, threads)
    print(("| %s | %s | %.2f µs | %.2f µs | %.2f |"):format(machine, grid.name, one, all, all / one))
  end
end

print(("| Machine | Launch | 1 thread | %d threads | Ratio |\n|---|---|--:|--:|--:|"):format(threads))
print_lines "Idle"

-- The neighbour spins until this process closes the pipe to it, or ends.
local neighbour = assert(io.popen("while :; do :; done & read -r line; kill $!", "w"))
print_lines "With a busy neighbour"
neighbour:close()
print_lines "Idle again"

for _, grid in ipairs(grids) do
  assert(kpl.parallel_reduce(grid.cells, grid, [[ acc += u(i, j) != launches; ]]) == 0, "some launches were lost")
end
