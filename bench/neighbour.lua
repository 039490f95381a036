-- What a small launch costs on a CPU while another process keeps a core busy. Threads that wait for each other suffer
-- badly when one of them loses its core, so the yardstick is the same launch on one thread.
--
--   kpl --space openmp bench/neighbour.lua [THREADS]

local kpl = require "kpl"

local SECONDS, BATCH = 0.5, 20

local threads = tonumber(arg[1]) or kpl.space():concurrency()
local u = kpl.view("u", "double", { 64, 32 })
local cells, launches = kpl.mdrange(u), 0

local function launch_batch()
  for _ = 1, BATCH do kpl.parallel_for("count", cells, { u = u }, [[ u(i, j) += 1; ]]) end
  launches = launches + BATCH
end

--- The mean microseconds of a launch. A median would hide the stalls, which are the point.
local function time_launch(thread_count)
  kpl.configure { threads = thread_count }
  launch_batch()
  local start, before = kpl.time(), launches
  repeat launch_batch() until kpl.time() > start + SECONDS
  return (kpl.time() - start) / (launches - before) * 1e6
end

local function print_line(machine)
  local one, all = time_launch(1), time_launch(threads)
  print(("| %s | %.2f µs | %.2f µs | %.2f |"):format(machine, one, all, all / one))
end

print(("| A 64 × 32 launch | 1 thread | %d threads | Ratio |\n|---|--:|--:|--:|"):format(threads))
print_line "Alone"

-- The neighbour spins until this process closes the pipe to it, or ends.
local neighbour = assert(io.popen("while :; do :; done & read -r line; kill $!", "w"))
print_line "With a busy neighbour"
neighbour:close()

local wrong = kpl.parallel_reduce(cells, { u = u, launches = launches }, [[ acc += u(i, j) != launches; ]])
assert(wrong == 0, "some launches were lost")
