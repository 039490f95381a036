-- Looks for cliffs: times kernels from 10^3 to 10^9 items, at round sizes and on odd, unaligned subviews, and then a
-- range of a hundred heavy items. Run it as `kpl bench/sweep.lua [LARGEST]`.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local largest = tonumber(arg[1]) or (kpl.space():is_gpu() and 1e9 or 1e8)
local whole_x, whole_y = kpl.view("x", "double", largest + 8), kpl.view("y", "double", largest + 8)
kpl.deep_copy(whole_x, 1)

--- Each does its work on n ones, and can then tell the answer that it should have left.
local kernels = {
  { "scale", function(n, x, y) kpl.parallel_for(n, { x = x, y = y }, "y(i) = 3 * x(i);") end, function() return 3 end },
  { "sum", function(n, x) return kpl.parallel_reduce(n, { x = x }, "acc += x(i);") end, function(n) return n end },
  {
    "scan",
    function(n, x, y) kpl.parallel_scan(n, { x = x, y = y }, "acc += x(i); if (final) y(i) = acc;") end,
    function(n) return n end,
  },
}

---@return string microseconds
local function measure(kernel, n, offset)
  local x, y, result = whole_x:sub { offset, offset + n }, whole_y:sub { offset, offset + n }, nil
  local seconds = timing.median(function() result = kernel[2](n, x, y) end)
  problem.check_value(result or y[n - 1], kernel[3](n))
  return ("%.1f"):format(seconds * 1e6)
end

timing.sampling_seconds = 0.01
print("Microseconds on " .. kpl.space():name() .. ": n items / n + 5 items, one past an aligned address\n")
print "| n | scale | sum | scan |\n|--:|--:|--:|--:|"
for half_decade = 6, 18 do
  local n, cells = (half_decade % 2 == 0 and 1 or 3) * 10 ^ math.floor(half_decade / 2), {}
  if n > largest then break end
  for column, kernel in ipairs(kernels) do
    cells[column] = measure(kernel, n, 0) .. " / " .. measure(kernel, n + 5, 1)
  end
  print(("| %.0e | %s |"):format(n, table.concat(cells, " | ")))
end

local heavy = "double s = i; for (int n = 0; n < 200000 + i; n++) s = sqrt(s + 2); acc += s;"
local function hundred_on(space)
  return timing.median(function()
    problem.check_value(kpl.parallel_reduce(kpl.range(0, 100, { space = space }), {}, heavy) > 199.999, true)
  end)
end
local openmp = kpl.space "openmp"
print(("\nA hundred heavy items run %.1f times as fast on %d threads as on one."):format(
  hundred_on "serial" / hundred_on(openmp), openmp:concurrency()))
