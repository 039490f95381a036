-- A kernel means what it does in C, though a GPU compiles it as C++.

local expressions = require "spec.core.expressions"
local kpl = require "kpl"
local support = require "spec.support"

local on_gpu = kpl.parallel_reduce(1, {}, "acc += KPL_ON_GPU;") == 1

describe("the type of a built-in", function()
  it("is C's for maths functions", function()
    local cases = {
      { "true", "int", 1 }, { "false", "int", 0 }, { "isnan(X(NAN))", "int", 1 }, { "isinf(X(-INFINITY))", "int", 1 },
      { "isfinite(X(1))", "int", 1 }, { "signbit(X(-1))", "int", 1 }, { "isnormal(X(0x1p-140))", "int", 0 },
      { "sizeof isnormal(one)", "size_t", 4 }, { "abs((int8_t)X(-128))", "int", 128 }, { "abs((bool)X(1))", "int", 1 },
      { "abs((unsigned)X(3))", "unsigned", 3 }, { "labs(X(-3))", "long", 3 }, { "ilogb(X(8))", "int", 3 },
      { "kpl_min((uint8_t)X(3), (uint8_t)4)", "int", 3 }, { "kpl_max((bool)X(1), (bool)0)", "int", 1 },
      { "kpl_max(X(1), 2)", "float", 2 }, { "fmax(X(1), 2)", "double", 2 }, { "pow(X(2), 2)", "double", 4 },
      { "ldexp(X(1), 2)", "float", 4 }, { "scalbn(X(1), 2)", "float", 4 }, { "frexp(X(3), &exponent)", "float", 0.75 },
      { "modf(X(1.5), &whole)", "float", 0.5 }, { "fma(X(1), X(2), X(3))", "float", 5 },
      { "INFINITY", "float", math.huge }, { "NAN", "float", 0 / 0 }, { "sizeof NULL", "size_t", 8 },
    }
    local function add(names, arguments, type)
      for name in names:gmatch "%S+" do cases[#cases + 1] = { name .. arguments, type } end
    end
    add([[
      sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p logb
      cbrt erf erfc tgamma lgamma fabs abs floor ceil trunc round rint nearbyint
    ]], "(X(1))", "float")
    add("pow atan2 hypot fmod remainder copysign fdim nextafter fmin fmax", "(X(1), X(2))", "float")
    add("lround llround lrint llrint", "(X(1))", "long")
    expressions.check(cases, { real = "float", before = "int exponent; float whole;" })
  end)

  it("is C's for views, atomics, teams and algorithms", function()
    expressions.check({
      { "v(0)", "uint8_t", 200 }, { "kpl_at(v, 0)", "uint8_t", 200 }, { "kpl_extent(v, 0)", "long", 2 },
      { "kpl_begin(v, 0)", "long", 0 }, { "kpl_end(v, 0)", "long", 2 }, { "kpl_size(v)", "long", 2 },
      { "kpl_len(v)", "long", 2 }, { "kpl_atomic_load(&word(0))", "unsigned", 0 },
      { "kpl_team_all(i == 0)", "int", 0 }, { "kpl_team_any(i == 0)", "int", 1 }, { "kpl_team_sum(v(0))", "int", 400 },
      { "kpl_team_max(i == 0)", "int", 1 }, { "kpl_team_scan(v(0))", "int", 0 }, { "kpl_vector_min(v(0))", "int", 200 },
      { "kpl_team_broadcast(v(i), 1)", "uint8_t", 100 }, { "kpl_reduce(v, (uint8_t)0)", "int", 300 },
      { "kpl_team_reduce(v, (uint8_t)0)", "int", 300 }, { "kpl_any_of(v, x, x > 150)", "bool", 1 },
      { "kpl_is_sorted(v)", "bool", 0 }, { "kpl_count(v, 100)", "long", 1 }, { "kpl_min_element(v)", "long", 1 },
    }, {
      policy = kpl.team(1, 2), before = "const int64_t i = team_rank;",
      arguments = { v = kpl.from_table("uint8", { 200, 100 }), word = kpl.view("uint32", 1) },
    })
  end)
end)

describe("C's keywords and promotions", function()
  it("work on every space", function()
    expressions.check({
      { "KPL_PROMOTED(X(1) > 0)", "int", 1 }, { "KPL_PROMOTED(one ? byte : byte)", "int", 200 },
      { "KPL_PROMOTED(one ? LEFT : RIGHT) - 1", "int", -1 }, { "KPL_PROMOTED(one ? 1u : 2u)", "unsigned", 1 },
      { "KPL_PROMOTED(one ? 1.5f : 2)", "float", 1.5 }, { "sizeof KPL_PROMOTED(one ? row : row)", "size_t", 8 },
      { "KPL_PROMOTED(one ? box : box).inside", "char", 5 }, { "(KPL_PROMOTED(one ? (void)0 : (void)1), 1)", "int", 1 },
      { "sizeof(char[KPL_PROMOTED(2 > 1) + sizeof KPL_PROMOTED(2 > 1)])", "size_t", 5 },
      { "_Alignof(double)", "size_t", 8 }, { "(uintptr_t)row % 64", "size_t", 0 },
      { "_Alignof(struct box)", "size_t", 8 },
      { "sizeof(typeof(row))", "size_t", 12 }, { "(copy = 9, row[0])", "int", 1 }, { "counter", "int", 4 },
    }, {
      before = [[
        enum side { LEFT, RIGHT };
        const uint8_t byte = 200;
        int _Alignas(64) row[3] = {1, 2, 3};
        struct box { _Alignas(double) char inside; } box = {5};
        __typeof__(row[0]) copy = row[0];
        register int counter = 4;
      ]],
    })
  end)

  it("let a constant table hold INFINITY and NAN", function()
    local library = kpl.library "static const double table[] = {INFINITY, -HUGE_VAL, NAN, 1};"
    local body = "acc += (i + 1) * (table[i] > 1) + 10 * isnan(table[i]);"
    assert.equal(11, kpl.parallel_reduce(4, {}, body, { use = { library } }))
  end)
end)

describe("a maths function", function()
  local function sum(expression)
    return kpl.parallel_reduce(1, { t = 1 }, "acc += " .. expression .. ";")
  end
  -- Compiling for a GPU as well would refuse the kernels that only a CPU can run.
  local only_cpu = not on_gpu and (os.getenv "KPL_ALSO_COMPILE" or "") == ""

  it("keeps the digits of a long double on a CPU", function()
    if not only_cpu then return end
    local cases = {}
    for n, call in ipairs {
      "fabs(-x)", "abs(-x)", "kpl_max(x, 1)", "kpl_min(x, NAN)", "fmin(x, 2)", "sqrt(x * x)", "pow(x, 1)",
      "fma(x, 1, 0)", "ldexp(x, 0)", "1 / rsqrt(x * x)", "norm3d(x, 0, 0)",
    } do
      cases[n] = { ("(%s - 1) * 0x1p60"):format(call), "long double", 1 }
    end
    cases[#cases + 1] = { "isinf(x * 0x1p2000L) + !isfinite(x * 0x1p2000L) + !isnormal(x * 0x1p-2000L)", "int", 0 }
    cases[#cases + 1] = { "signbit(kpl_min(0 * x, -0.0)) - signbit(kpl_max(-0.0, 0 * x))", "int", 1 }
    expressions.check(cases, { before = "const long double x = one + 0x1p-60L;" })
  end)

  it("refuses a long double on a GPU, and says what to do", function()
    if not on_gpu then return end
    for _, call in ipairs { "sqrt(t + 1.0L)", "abs(t + 1.0L)", "kpl_min(t, 1.0L)" } do
      support.raises(function() sum(call) end, "no long double", "cast it to double")
    end
  end)

  it("refuses a complex number, and says what to do", function()
    if on_gpu then return end -- NVRTC has no complex numbers to pass
    for _, call in ipairs { "exp(z)", "pow(2, z)", "abs(z)", "fmax(z, 1)", "isnan(z)", "rsqrt(z)" } do
      support.raises(function() sum((call:gsub("z", "(double _Complex)t"))) end, "real and imaginary parts")
    end
  end)
end)
