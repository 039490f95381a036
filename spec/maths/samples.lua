-- Arguments for the maths functions, hard ones included, and one kernel that gives them to every function. The
-- arguments are the same on every machine.

local kpl = require "kpl"
local support = require "spec.support"

local samples = {}

samples.names = {
  "exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "cbrt", "sin", "cos", "tan", "asin", "acos", "atan",
  "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "lgamma", "tgamma", "pow", "atan2", "hypot",
}
local takes_two = { pow = true, atan2 = true, hypot = true }

--- `reach` is a little beyond where exp underflows. `closest` is the number that is nearest to a multiple of pi / 2.
local formats = {
  double = { digits = 53, least = -1074, most = 1023, reach = 750, closest = 6381956970095103 * 2 ^ 797 },
  float = { digits = 24, least = -149, most = 127, reach = 105, closest = 16367173 * 2 ^ 72 },
}

local function power_of_2(n) return n < -1000 and 2 ^ (n + 100) * 2 ^ -100 or 2 ^ n end

local function add_hard_cases(format, add)
  local epsilon, least = 2 ^ (1 - format.digits), power_of_2(format.least)
  local sizes = { 0.0, least, least / epsilon, 0.5, 1 - epsilon / 2, 1, 1 + epsilon, 2, 3, 4, 1 / epsilon + 1,
    2 / epsilon, 2 ^ format.most * (2 - epsilon), math.huge, 0 / 0 }
  for _, x in ipairs(sizes) do
    for _, y in ipairs(sizes) do
      for _, sign in ipairs { 1.0, -1.0 } do add(x * sign, y * sign) add(x * sign, y * -sign) end
    end
  end
  for n = 1, 40 do -- exact powers, roots, logarithms, factorials and lengths
    add(n, n % 7) add(-n, n % 7) add(n * n, 0.5) add(n * n * n, 1) add(tonumber("1e" .. n), -1) add(2, -n * 3.5)
    add(n * n * 49 - 4, 28 * n) add(power_of_2(format.least + n), 3) add(2 ^ (format.most - n), 0.25)
  end
  for _, x in ipairs { format.closest, 1e22, 2 ^ 17, 2 ^ 40, 709.782712893384, 710.4758600739439, 745.1332191019411,
    88.72283, 89.41598, 103.97207, 171.6243769563027, 35.04009, 27.2, 10.05, 1.4616321449683622, 2.5e305, 4e36 } do
    add(x, 1) add(-x, 1)
  end
end

--- Each gives an x and a y.
local function kinds_of_case(format, random)
  local reach, digits = format.reach, format.digits
  local function scaled(least, most)
    return random:pick { 1, -1 } * random:double(1, 2) * power_of_2(random:integer(least, most))
  end
  local function any() return scaled(format.least, format.most) end
  local function with_any_power(x) return x, random:double(-reach, reach) * (x + 1) / (2 * (x - 1)) end
  return {
    function() return any(), any() end,
    function() return any(), random:double(-1, 1) end,
    function() return scaled(-digits - 10, digits + 10), scaled(-4, 4) end,
    function() return random:double(-1, 1), random:double(-1, 1) end,
    function() return random:double(-2.5, 2.5), random:double(-2.5, 2.5) end,
    function() return random:double(-30, 30), random:double(-30, 30) end,
    function() return random:double(-reach, reach), random:integer(-20, 20) end,
    function() return with_any_power(random:double(0.6, 1.6)) end,
    function() return with_any_power(1 + scaled(1 - digits, -2)) end,
    function() return math.floor(scaled(0, digits - 10)) * (math.pi / 2), 1 end,
    function() return random:integer(-30, 30) + scaled(-digits, -1), scaled(-4, 4) end,
  }
end

--- A view whose rows are x, y, and each function's results: for the hard cases, and for `count` random ones.
function samples.results(type, count, seed, options)
  local xs, ys = {}, {}
  local largest = 2 ^ formats[type].most * (2 - 2 ^ (1 - formats[type].digits))
  local function in_range(x) return math.abs(x) > largest and x * math.huge or x end
  local function add(x, y) xs[#xs + 1], ys[#ys + 1] = in_range(x), in_range(y) end
  add_hard_cases(formats[type], add)
  local kinds = kinds_of_case(formats[type], support.random(seed))
  for n = 1, count do add(kinds[n % #kinds + 1]()) end

  local args = { x = kpl.from_table(type, xs), y = kpl.from_table(type, ys) }
  args.out = kpl.view(type, { #samples.names + 2, #xs }, { layout = "right" })
  local lines = { "out(0, i) = x(i); out(1, i) = y(i);" }
  for row, name in ipairs(samples.names) do
    lines[row + 1] = ("out(%d, i) = %s(%s);"):format(row + 1, name, takes_two[name] and "x(i), y(i)" or "x(i)")
  end
  kpl.parallel_for(#xs, args, table.concat(lines, "\n"), options)
  return args.out
end

return samples
