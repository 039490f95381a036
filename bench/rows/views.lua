-- kpl's expressions and reductions on whole views. peers/rows/views.py has the same rows for NumPy and CuPy.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local function expression_sum(size)
  local n, shift, a = math.floor(size.n / 2), problem.shift, 3
  local x, y, z = problem.waves("x", n), problem.waves("y", n, shift), problem.waves("z", n, 2 * shift)
  local total
  local seconds = timing.median(function() total = (a * x + y * y - z):sum() end)
  return seconds, problem.check_value(total, problem.periodic_sum(n, function(i)
    return a * problem.wave(i) + problem.wave(i + shift) ^ 2 - problem.wave(i + 2 * shift)
  end))
end

local function product(shape, first, last)
  local size = 1
  for d = first, last do size = size * shape[d] end
  return size
end

--- Raises unless each sum is that of its line of the wave, which repeats. Returns their digest.
local function check_sums(sums, shape, d)
  local flat = sums:reshape(sums:size())
  local args = { x = flat, length = kpl.int64(shape[d + 1]), step = kpl.int64(product(shape, d + 2, #shape)) }
  local wrong = kpl.parallel_reduce("check", #flat, args, [[
    if (i % 61 != 0 && kpl_size(x) > 10000) return;
    const int64_t first = i / step * step * length + i % step;
    double sum = 0;
    for (int64_t k = 0; k < length && k < period; k++)
      sum += (double)wave(first + k * step) * ((length - k + period - 1) / period);
    acc += x(i) != sum;
  ]], { use = problem.formulas("basics").use })
  problem.check_value(wrong, 0)
  return problem.digest(#flat, args, "x(i)")
end

local function sum_along(shape_of, d)
  return function(size)
    local shape = shape_of(size)
    local m = problem.waves("m", shape)
    local flat, sums = m:reshape(m:size()), m:sum(d)
    local seconds, flat_seconds = timing.medians(function()
      sums:free() -- as Python's counts of references do for the peers
      sums = m:sum(d)
    end, function() kpl.parallel_reduce("flat sum", #flat, { x = flat }, [[ acc += x(i); ]]) end)
    return seconds, check_sums(sums, shape, d), { name = "flat sum", seconds = flat_seconds }
  end
end

local function square(size) return { math.floor(math.sqrt(size.n)) - 24, math.floor(math.sqrt(size.n)) - 24 } end
local function tall(size) return { math.floor(size.n / 4), 4 } end
local function wide(size) return { 64, math.floor(size.n / 64) } end
local function cube(size) return { size.cube, size.cube, size.cube } end

---@type Row[]
local rows = { { name = "expression_sum", run = expression_sum, bytes = function(size) return 12 * size.n end } }

for _, kind in ipairs { { "square", square, 2 }, { "tall", tall, 2 }, { "wide", wide, 2 }, { "cube", cube, 3 } } do
  local name, shape_of, rank = kind[1], kind[2], kind[3]
  for d = 0, rank - 1 do
    local function bytes(size) return 8 * product(shape_of(size), 1, rank) * (1 + 1 / shape_of(size)[d + 1]) end
    rows[#rows + 1] = { name = ("%s_sum_%d"):format(name, d), run = sum_along(shape_of, d), bytes = bytes }
  end
end

return rows
