-- Times the compilation of kernels that call kpl's own maths functions, against the same kernels with as many calls of
-- the C library. No cache is used. Each time is the least of the rounds.
--
--   kpl --space serial bench/compile_time.lua [ROUNDS]

local kpl = require "kpl"

local rounds = tonumber(arg[1]) or 9
kpl.configure { cache_dir = "/dev/null" }

-- These sizes are too large for a quick build, and take far less time to run than to compile.
local line = { x = kpl.view("double", 70000), y = kpl.view("double", 70000) }
local grid = { x = kpl.view("double", { 260, 260 }), y = kpl.view("double", { 260, 260 }) }

--- `body` has a place for each of two functions.
local kernels = {
  { name = "range", launch = kpl.parallel_for, args = line, body = "y(i) = %s(x(i)) + %s(x(i));" },
  { name = "mdrange", launch = kpl.parallel_for, args = grid, body = "y(i, j) = %s(x(i, j)) + %s(x(i, j));" },
  { name = "reduction", launch = kpl.parallel_reduce, args = line, body = "acc += %s(x(i)) * %s(y(i));" },
  { name = "range with a condition", launch = kpl.parallel_for, args = line,
    body = "y(i) = %s(x(i)) + %s(x(i)); if (x(i) < 0) y(i) = 0;" },
}

local bodies = 0

local function time_first_launch(kernel, first, second)
  bodies = bodies + 1
  local body = kernel.body:format(first, second) .. (" enum { UNIQUE = %d };"):format(bodies)
  local policy = kernel.args == grid and kpl.mdrange(grid.x) or line.x:size()
  local start = kpl.time()
  kernel.launch(policy, kernel.args, body)
  local middle = kpl.time()
  kernel.launch(policy, kernel.args, body)
  return middle - start - (kpl.time() - middle)
end

print "| Kernel | `exp` and `sin` | The C library's `logb` and `ilogb` | Ratio |\n|---|--:|--:|--:|"
for _, kernel in ipairs(kernels) do
  local own, library = math.huge, math.huge
  for _ = 1, rounds do
    own = math.min(own, time_first_launch(kernel, "exp", "sin"))
    library = math.min(library, time_first_launch(kernel, "logb", "ilogb"))
  end
  print(("| %s | %.1f ms | %.1f ms | %.2f |"):format(kernel.name, own * 1e3, library * 1e3, own / library))
end
