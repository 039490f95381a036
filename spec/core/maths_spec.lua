-- CI: hip no-luajit

local kpl = require "kpl"
local support = require "spec.support"
local bits, list = support.bits, support.list

local exp, log, sqrt, pi = math.exp, math.log, math.sqrt, math.pi
local nan, negative_zero = 0 / 0, -1 / math.huge

--- The values of C expressions over `x` and `y`, from one kernel.
local function evaluate(cases, x, y, options)
  local out = kpl.view("double", #cases)
  local lines = list(#cases, function(n) return ("out(%d) = %s;"):format(n, cases[n + 1][1]) end)
  kpl.parallel_for(1, { out = out, x = x, y = y }, table.concat(lines, "\n"), options)
  return out:to_table()
end

describe("a maths function", function()
  local x, y = 0.5, -2.25
  local cases = {
    { "sin(x)", math.sin(x) }, { "cos(x)", math.cos(x) }, { "tan(x)", math.tan(x) }, { "asin(x)", pi / 6 },
    { "acos(x)", pi / 3 }, { "atan(x)", math.atan(x) }, { "atan2(x, -x)", 0.75 * pi },
    { "sinh(x)", (exp(x) - exp(-x)) / 2 }, { "cosh(x)", (exp(x) + exp(-x)) / 2 }, { "tanh(x)", 1 - 2 / (exp(1) + 1) },
    { "asinh(x)", log(x + sqrt(1.25)) }, { "acosh(x + 1)", log(1.5 + sqrt(1.25)) }, { "atanh(x)", log(3) / 2 },
    { "exp(x)", exp(x) }, { "exp2(x)", sqrt(2) }, { "expm1(x)", exp(x) - 1 }, { "log(x)", log(x) }, { "log2(x)", -1 },
    { "log10(x)", log(x) / log(10) }, { "log1p(x)", log(1.5) }, { "pow(x, y)", x ^ y }, { "pow(x, 2)", 0.25 },
    { "sqrt(x)", sqrt(x) }, { "cbrt(x)", x ^ (1 / 3) }, { "hypot(x, y)", sqrt(x * x + y * y) },
    { "erf(x)", 0.5204998778130465 }, { "erfc(x)", 0.4795001221869535 }, { "tgamma(x)", sqrt(pi) },
    { "lgamma(x)", log(pi) / 2 }, { "floor(y)", -3 }, { "ceil(y)", -2 }, { "trunc(y)", -2 }, { "round(x)", 1 },
    { "rint(x)", 0 }, { "nearbyint(y)", -2 }, { "lround(y)", -2 }, { "fmod(y, x)", -0.25 }, { "fabs(y)", 2.25 },
    { "remainder(y, 2 * x)", -0.25 }, { "abs(y)", 2.25 }, { "copysign(x, y)", -x }, { "fmin(x, y)", y },
    { "fmax(x, y)", x }, { "fdim(x, y)", 2.75 }, { "fma(x, y, x)", -0.625 }, { "ldexp(x, 3)", 4 },
    { "sqrtf(x)", bits.round_to_float(sqrt(x)) }, { "sqrt((int)(-4 * y))", 3 }, { "abs((int)y)", 2 },
    { "!!isnan(x) + 2 * !!isinf(1 / (x - x)) + 4 * !!isfinite(y) + 8 * !!signbit(y)", 14 },
    { "sizeof(sqrt(x)) == sizeof x && sizeof(abs(x)) == sizeof x && sizeof(pow(x, y)) == sizeof x", 1 },
    { "sizeof(sqrt(i)) + sizeof(abs(i)) + sizeof(abs((int)i))", 20 },
  }

  for type, tolerance in pairs { double = 1e-14, float = 2e-6 } do
    it("gives the known value, and follows an argument of type " .. type, function()
      for n, value in ipairs(evaluate(cases, kpl.cast(type, x), kpl.cast(type, y))) do
        assert.near(cases[n][2], value, tolerance, cases[n][1])
      end
    end)
  end

  it("stays close under fast maths, which leaves Lua's own denormals alone", function()
    for n, value in ipairs(evaluate(cases, kpl.float(x), kpl.float(y), { math = "fast" })) do
      assert.near(cases[n][2], value, 1e-4, cases[n][1])
    end
    assert.equal("0008000000000000", bits.double(tonumber "2.2250738585072014e-308" / 2))
  end)
end)

describe("kpl_min and kpl_max", function()
  local cases = { { "kpl_min(x, y)" }, { "kpl_min(y, x)" }, { "kpl_max(x, y)" }, { "kpl_max(y, x)" } }

  it("ignore a NaN", function() assert.same({ 3, 3, 3, 3 }, evaluate(cases, nan, 3)) end)

  it("put -0 below +0", function()
    local got = evaluate(cases, negative_zero, 0)
    assert.same({ -math.huge, -math.huge, math.huge, math.huge }, list(4, function(n) return 1 / got[n + 1] end))
  end)
end)

describe("strict maths", function()
  local n, random = 1000, support.random(1)
  local a, b = random:doubles(n, 0.5, 2), random:doubles(n, 0.5, 2)

  local function run(type, options)
    local args = { a = kpl.from_table(type, a), b = kpl.from_table(type, b), out = kpl.view(type, { n, 2 }) }
    kpl.parallel_for(n, args, [[
      out(i, 0) = a(i) * b(i) - sqrt(a(i)) * (b(i) / a(i));
      out(i, 1) = a(i) * (b(i) / a(i)) + sqrt(a(i)) * b(i);
    ]], options)
    return args.out
  end

  local function expected(round)
    return list(n, function(i)
      local p, q = round(a[i + 1]), round(b[i + 1])
      local root, ratio = round(sqrt(p)), round(q / p)
      return { round(round(p * q) - round(root * ratio)), round(round(p * ratio) + round(root * q)) }
    end)
  end
  local function unrounded(value) return value end

  it("rounds every operation, as Lua does, even in a complex product", function()
    assert.view_equal(expected(unrounded), run "double")
    assert.view_equal(expected(bits.round_to_float), run "float")
  end)

  it("rounds every operation of a complex product whose parts are interleaved", function()
    local count, pool, products = 256, kpl.random_pool(1), {}
    local left, right = kpl.view("double", 2 * count), kpl.view("double", 2 * count)
    local c = kpl.view("double", 2 * count)
    kpl.fill_random(left, pool)
    kpl.fill_random(right, pool)
    kpl.parallel_for(count, { a = left, b = right, c = c }, [[
      c(2 * i) = a(2 * i) * b(2 * i) - a(2 * i + 1) * b(2 * i + 1);
      c(2 * i + 1) = a(2 * i) * b(2 * i + 1) + a(2 * i + 1) * b(2 * i);
    ]])
    local x, y = left:to_table(), right:to_table()
    for k = 1, 2 * count, 2 do
      products[k], products[k + 1] = x[k] * y[k] - x[k + 1] * y[k + 1], x[k] * y[k + 1] + x[k + 1] * y[k]
    end
    assert.view_equal(products, c)
  end)

  it("differs from contracted maths only in the last bits", function()
    assert.view_near(expected(unrounded), run("double", { math = "contract" }), 1e-14)
  end)

  it("fuses only in fma, and keeps denormals", function()
    local cases = { { "x * x - y" }, { "fma(x, x, -y)" }, { "(float)y * FLT_MIN / 4" }, { "x * DBL_MIN / 4" } }
    assert.same({ 0, 2 ^ -60, 2 ^ -128, (1 + 2 ^ -30) * 2 ^ -1024 }, evaluate(cases, 1 + 2 ^ -30, 1 + 2 ^ -29))
  end)
end)
