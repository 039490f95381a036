-- The names of docs/names.md that a kernel gets only when it uses them.
-- CI: hip no-luajit

local expressions = require "spec.core.expressions"
local kpl = require "kpl"
local support = require "spec.support"
local files = support.files

local inf, nan, sqrt = math.huge, 0 / 0, math.sqrt

local tried = {}

--- Notes the names in the cases, so that the last spec can tell whether any is left out.
local function listed(cases)
  for _, case in ipairs(cases) do
    for word in case[1]:gmatch "[%w_]+" do tried[word] = true end
  end
  return cases
end

-- In the order of the keys, so that a kernel is the same on every run, and is found in the cache.
local function sorted(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys)
  local n = 0
  return function()
    n = n + 1
    return keys[n], map[keys[n]]
  end
end

local function add(cases, type, value, format, ...) cases[#cases + 1] = { format:format(...), type, value } end

describe("the vendors' maths", function()
  -- The long values were worked out to 400 digits with mpmath.
  local reals = {
    { "rsqrt(X(2))", sqrt(0.5) }, { "rcbrt(X(-27))", -1 / 3 }, { "powi(X(1.5), -2)", 4 / 9 },
    { "sinpi(X(1000.25))", sqrt(0.5) }, { "sinpi(X(-0.75))", -sqrt(0.5) }, { "sinpi(X(7))", 0 },
    { "cospi(X(-2.75))", -sqrt(0.5) }, { "cospi(X(1000.5))", 0 }, { "cospi(X(0x1p70))", 1 },
    { "(sincospi(X(1.25), &sine, &cosine), sine + 3 * cosine)", -4 * sqrt(0.5) },
    { "rhypot(X(3), X(4))", 0.2 }, { "norm3d(X(2), X(3), X(6))", 7 }, { "rnorm3d(X(2), X(3), X(6))", 1 / 7 },
    { "norm3d(X(0x2p100), X(0x3p100), X(0x6p100))", 7 * 2 ^ 100 }, { "norm4d(X(1), X(2), X(2), X(4))", 5 },
    { "rnorm4d(X(1), X(2), X(2), X(4))", 0.2 }, { "norm(3, point)", 7 }, { "rnorm(3, point)", 1 / 7 },
    { "erfinv(X(0.25))", 0.2253120550121781 }, { "erfinv(X(-0.875))", -1.0847870400692831 }, { "erfinv(X(1))", inf },
    { "erfinv(X(2))", nan }, { "erfcinv(X(0x1p-100))", 8.163048919217452 }, { "erfcinv(X(2))", -inf },
    { "erfcinv(X(1.75))", -0.81341984759761854 }, { "erfcx(X(2))", 0.25539567631050574 },
    { "erfcx(X(64))", 0.0088143865305444136 }, { "erfcx(X(-2))", 108.94090438997797 },
    { "normcdf(X(-8))", 6.2209605742717841e-16 }, { "normcdfinv(X(0.125))", -1.1503493803760082 },
    { "j0(X(2))", 0.22389077914123567 }, { "j1(X(2))", 0.57672480775687339 }, { "jn(3, X(2))", 0.12894324947440205 },
    { "y0(X(2))", 0.51037567264974512 }, { "y1(X(2))", -0.10703243154093755 }, { "yn(3, X(2))", -1.1277837768404278 },
    { "cyl_bessel_i0(X(2))", 2.2795853023360673 }, { "cyl_bessel_i0(X(64))", 3.1154579181878976e26 },
    { "cyl_bessel_i1(X(-2))", -1.5906368546373291 },
    { "remquo(X(7), X(2), &quotient)", -1 }, { "scalbln(X(3), 4)", 48 }, { "scalbln(X(3), 1l << 40)", inf },
  }
  local others = listed {
    { "min(X(2), NAN)", "real", 2 }, { "max(X(2), min(X(5), 3))", "real", 3 }, { "rsqrt(4)", "double", 0.5 },
    { "norm3d(X(2), 3, 6.0f)", "double", 7 }, { "(remquo(X(7), 2, &quotient), quotient & 7)", "int", 4 },
    { "fdividef(X(3), 4)", "float", 0.75 }, { "fdivide(X(3), 4)", "double", 0.75 },
    { "fpclassify(X(2)) == FP_NORMAL ? 1 : 0", "int", 1 }, { "fpclassify(X(0)) - FP_ZERO", "int", 0 },
    { "fpclassify(X(NAN)) - FP_NAN", "int", 0 }, { "fpclassify(X(-INFINITY)) - FP_INFINITE", "int", 0 },
    { "(fpclassify(X(0x1p-140)) == FP_SUBNORMAL) - (sizeof(real) == 4)", "int", 0 },
    { "FP_ILOGB0 - ilogb(X(0))", "int", 0 }, { "FP_ILOGBNAN - ilogb(X(NAN))", "int", 0 },
  }
  -- The answers for a pair that is less, equal, greater and unordered.
  for _, row in ipairs {
    { "isless", "1000" }, { "islessequal", "1100" }, { "isgreater", "0010" }, { "isgreaterequal", "0110" },
    { "islessgreater", "1010" }, { "isunordered", "0001" },
  } do
    for n, x in ipairs { "1", "2", "3", "NAN" } do
      add(others, "int", tonumber(row[2]:sub(n, n)), "%s(X(%s), X(2))", row[1], x)
    end
  end

  -- The tolerances are the vendors'.
  for real, tolerance in sorted { double = 1e-14, float = 4e-6 } do
    local cases = { support.unpack(others) }
    for _, case in ipairs(reals) do
      add(cases, real, case[2], "%s", case[1])
      if real == "float" then add(cases, real, case[2], "%s", (case[1]:gsub("%(?[%w_]+", "%0f", 1))) end
    end
    for _, case in ipairs(cases) do
      if real == "double" and case[1]:find "^[jy][01n]%(" then case.tolerance = 4e-11 end -- 5e-12, as an absolute error
    end
    listed(cases)
    it("give known values, and follow an argument of type " .. real, function()
      local before = "real sine, cosine; const real point[] = {2, 3, 6}; int quotient;"
      expressions.check(cases, { real = real, tolerance = tolerance, before = before })
    end)
  end
end)

describe("gcc's maths, and the vendors' quick maths,", function()
  local cases = {}
  local special = {
    ldexp = "X(0.75), 3", scalbn = "X(0.75), 3", frexp = "X(3), &exponent", modf = "X(2.5), &whole_%s",
    acosh = "X(1.5)", fma = "X(2), X(3), X(4)",
  }
  local integers = { ilogb = "int", lround = "long", llround = "long", lrint = "long", llrint = "long" }
  local function compare_with_plain(names, usual)
    for name in names:gmatch "%S+" do
      for _, form in ipairs { { "", "double" }, { "f", "float" } } do
        local call = name .. form[1] .. "(" .. (special[name] or usual):format(form[2]) .. ")"
        add(cases, integers[name] or form[2], 0, "__builtin_%s - %s", call, call)
      end
    end
  end
  compare_with_plain([[
    sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p logb
    ilogb cbrt erf erfc tgamma lgamma fabs floor ceil trunc round rint nearbyint lround llround lrint llrint ldexp
    scalbn frexp modf fma
  ]], "X(0.75)")
  compare_with_plain("pow atan2 hypot fmod remainder copysign fdim nextafter fmin fmax", "X(0.75), X(-0.5)")
  for suffix, type in sorted { [""] = "double", f = "float" } do
    add(cases, type, inf, "__builtin_inf%s()", suffix)
    add(cases, type, inf, "__builtin_huge_val%s()", suffix)
    add(cases, type, nan, '__builtin_nan%s("")', suffix)
  end
  for name, type in sorted { abs = "int", labs = "long", llabs = "long" } do
    add(cases, type, 3, "__builtin_%s(X(-3))", name)
  end
  for _, row in ipairs {
    { "NAN", "__builtin_isnan __isnan __isnanf" }, { "-INFINITY", "__builtin_isinf __isinf __isinff" },
    { "0", "__builtin_isfinite __finite __finitef" }, { "-0.0", "__builtin_signbit __signbit __signbitf" },
    { "1", "__builtin_isnormal" },
  } do
    for name in row[2]:gmatch "%S+" do add(cases, "int", 1, "%s(X(%s))", name, row[1]) end
  end
  for _, case in ipairs {
    { "__expf(X(0.5))", math.exp(0.5) }, { "__exp10f(X(0.5))", sqrt(10) }, { "__logf(X(5))", math.log(5) },
    { "__log2f(X(8))", 3 }, { "__log10f(X(100))", 2 }, { "__sinf(X(1))", math.sin(1) }, { "__cosf(X(1))", math.cos(1) },
    { "__tanf(X(1))", math.tan(1) }, { "__tanhf(X(1))", 1 - 2 / (math.exp(2) + 1) }, { "__powf(X(2), X(3))", 8 },
    { "__fdividef(X(3), X(4))", 0.75 }, { "__saturatef(X(2))", 1 }, { "__saturatef(X(NAN))", 0 },
    { "(__sincosf(X(1), &sine, &cosine), sine / cosine)", math.tan(1) },
  } do
    add(cases, "float", case[2], "%s", case[1])
  end
  listed(cases)

  it("agree with the plain functions", function()
    local before = "int exponent; double whole_double; float whole_float, sine, cosine;"
    expressions.check(cases, { tolerance = 1e-4, before = before })
  end)
end)

describe("intrinsics on integers and bits", function()
  local cases = {
    { "__popc(X(0xf0f1))", "int", 9 }, { "__popcll(X(0x7p40))", "int", 3 }, { "__clz(X(6))", "int", 29 },
    { "__clz(X(0))", "int", 32 }, { "__clzll(X(0x1p40))", "int", 23 }, { "__clzll(X(0))", "int", 64 },
    { "__ffs(X(24))", "int", 4 }, { "__ffsll(X(0x1p40))", "int", 41 },
    { "__brev(X(0x12345678))", "unsigned", 0x1e6a2c48 }, { "__brevll(X(6))", "uint64_t", 6 * 2 ^ 60 },
    { "__byte_perm(X(0x44332211), 0x88776655, 0x0527)", "unsigned", 0x11663388 },
    { "__funnelshift_l(X(0x12345678), 0xabc, 36)", "unsigned", 0xabc1 },
    { "__funnelshift_lc(X(0x12345678), 0xabc, 36)", "unsigned", 0x12345678 },
    { "__funnelshift_r(X(0x12345678), 0xabc, 36)", "unsigned", 0xc1234567 },
    { "__funnelshift_rc(X(0x12345678), 0xabc, 36)", "unsigned", 0xabc },
    { "__mulhi(X(-0x1p30), 9)", "int", -3 }, { "__umulhi(X(0x1p31), 9)", "unsigned", 4 },
    { "__mul64hi(X(-0x1p62), 9)", "long", -3 }, { "__umul64hi(X(0x1p63), 9)", "uint64_t", 4 },
    { "__mul24(X(0x1ffffff), 5)", "int", -5 }, { "__umul24(X(0x1000003), 5)", "unsigned", 15 },
    { "__hadd(X(-3), 0)", "int", -2 }, { "__rhadd(X(INT_MAX), INT_MAX - 1)", "int", 2 ^ 31 - 1 },
    { "__uhadd(X(UINT_MAX), 2)", "unsigned", 2 ^ 31 }, { "__urhadd(X(UINT_MAX), 2)", "unsigned", 2 ^ 31 + 1 },
    { "__sad(X(-3), 4, 10)", "unsigned", 17 }, { "__usad(X(3), 5, 10)", "unsigned", 12 },
    { "__float_as_int(X(-2))", "int", -2 ^ 30 }, { "__float_as_uint(X(-2))", "unsigned", 0xc0000000 },
    { "__int_as_float(X(0x3fc00000))", "float", 1.5 }, { "__uint_as_float(X(0xc0000000))", "float", -2 },
    { "__double_as_longlong(X(2))", "long", 2 ^ 62 }, { "__longlong_as_double(X(0x1p62))", "double", 2 },
    { "__double2hiint(X(1))", "int", 0x3ff00000 }, { "__double2loint(X(1 + 0x5p-52))", "int", 5 },
    { "__hiloint2double(X(0x3ff00000), -1)", "double", 1 + (2 ^ 32 - 1) * 2 ^ -52 },
    { "min(-1, 2)", "int", -1 }, { "umin(-1, X(2))", "unsigned", 2 }, { "umax(-1, X(2))", "unsigned", 2 ^ 32 - 1 },
    { "llmin(-1, X(2))", "long", -1 }, { "llmax(-1, X(2))", "long", 2 }, { "ullmin(-1, X(2))", "uint64_t", 2 },
    { "ullmax(1, X(0x1p63))", "uint64_t", 2 ^ 63 }, { "__ldg(&given(1))", "int", 8 },

    { "__builtin_bswap16(X(0x1234))", "uint16_t", 0x3412 },
    { "__builtin_bswap32(X(0x12345678))", "unsigned", 0x78563412 },
    { "__builtin_bswap64(X(0x1234))", "uint64_t", 0x3412 * 2 ^ 48 }, { "__builtin_expect((long)X(5), 0)", "long", 5 },
    { "__builtin_add_overflow((int)X(INT_MAX), 1, &narrow)", "bool", 1 }, { "narrow", "int", -2 ^ 31 },
    { "__builtin_add_overflow(UINT64_MAX, (int)X(-1), &wide)", "bool", 0 },
    { "__builtin_sub_overflow(1u, (unsigned)X(2), &narrow)", "bool", 0 }, { "narrow", "int", -1 },
    { "__builtin_sub_overflow(1u, (unsigned)X(2), &wide)", "bool", 1 },
    { "__builtin_mul_overflow((long)X(-0x1p32), -2147483648l, &wide)", "bool", 0 }, { "wide", "uint64_t", 2 ^ 63 },
    { "__builtin_mul_overflow((long)X(0x1p32), 1l << 32, &wide)", "bool", 1 },
    { "(__builtin_memset(&narrow, 1, 4), narrow)", "int", 0x01010101 },
    { "(__builtin_prefetch(&given(0), 0, 3), __builtin_memcpy(&narrow, &given(0), 4), narrow)", "int", 7 },
    { "(one == 2 ? __builtin_trap() : one == 3 ? __builtin_unreachable() : assert(one == 1), 1)", "int", 1 },
    { "(heap = (int *)malloc(4), *heap = 3, narrow = *heap, free(heap), narrow)", "int", 3 },
  }
  for suffix, width in sorted { [""] = 32, l = 64, ll = 64 } do
    for name, value in sorted { clz = width - 6, ctz = 3, clrsb = width - 7, ffs = 4, popcount = 3, parity = 1 } do
      add(cases, "int", value, "__builtin_%s%s(X(56))", name, suffix)
    end
  end
  listed(cases)

  it("give the values worked out by hand", function()
    local arguments = { given = kpl.from_table("int", { 7, 8 }) }
    expressions.check(cases, { before = "int narrow, *heap; uint64_t wide;", arguments = arguments })
  end)
end)

describe("intrinsics that name their rounding", function()
  local cases = {}
  local function roundings(name, type, arguments, nearest, to_zero, down, up)
    for mode, value in sorted { rn = nearest, rz = to_zero, rd = down, ru = up } do
      add(cases, type, value, "__%s_%s(%s)", name, mode, arguments)
    end
  end
  for _, from in ipairs { "float", "double" } do
    roundings(from .. "2int", "int", "X(-2.75)", -3, -2, -3, -2)
    roundings(from .. "2ll", "long", "X(2.5)", 2, 2, 2, 3)
    roundings(from .. "2uint", "unsigned", "X(3.5)", 4, 3, 3, 4)
    roundings(from .. "2ull", "uint64_t", "X(-1.5)", 0, 0, 0, 0)
  end
  roundings("float2int", "int", "X(1e20)", 2 ^ 31 - 1)
  roundings("float2int", "int", "X(NAN)", 0)
  roundings("double2float", "float", "X(-1 - 0x1p-30)", -1, -1, -1 - 2 ^ -23, -1)
  roundings("double2float", "float", "X(0x1p200)", inf, 2 ^ 128 - 2 ^ 104, 2 ^ 128 - 2 ^ 104, inf)
  roundings("int2float", "float", "X(0x1p24 + 1)", 2 ^ 24, 2 ^ 24, 2 ^ 24, 2 ^ 24 + 2)
  roundings("uint2float", "float", "X(UINT_MAX)", 2 ^ 32, 2 ^ 32 - 256, 2 ^ 32 - 256, 2 ^ 32)
  for to, gap in sorted { float = 2 ^ 39, double = 2 ^ 10 } do
    roundings("ll2" .. to, to, "(long)X(1) + LONG_MIN", -2 ^ 63, gap - 2 ^ 63, -2 ^ 63, gap - 2 ^ 63)
    roundings("ull2" .. to, to, "(long)X(-1)", 2 ^ 64, 2 ^ 64 - 2 * gap, 2 ^ 64 - 2 * gap, 2 ^ 64)
  end
  roundings("int2double", "double", "X(-3)", -3)
  roundings("uint2double", "double", "X(3)", 3)
  roundings("frsqrt", "float", "X(4)", 0.5)
  for _, form in ipairs { { "f", "float", "fmaf", 23 }, { "d", "double", "fma", 52 } } do
    local letter, type, fma, ulp = form[1], form[2], form[3], 2 ^ -form[4]
    local function arithmetic(name, arguments, ...)
      roundings(name, type, arguments:gsub("ulp", "0x1p-" .. form[4]), ...)
    end
    arithmetic(letter .. "add", "X(1), X(0x1p-100)", 1, 1, 1, 1 + ulp)
    arithmetic(letter .. "sub", "X(0x1p-100), X(1)", -1, ulp / 2 - 1, -1, ulp / 2 - 1)
    arithmetic(letter .. "mul", "X(1 + ulp), X(1 + ulp)", 1 + 2 * ulp, 1 + 2 * ulp, 1 + 2 * ulp, 1 + 3 * ulp)
    arithmetic(letter .. "div", "X(-1), X(1 - ulp)", -1 - ulp, -1 - ulp, -1 - 2 * ulp, -1 - ulp)
    arithmetic(letter .. "rcp", "X(1 - ulp)", 1 + ulp, 1 + ulp, 1 + ulp, 1 + 2 * ulp)
    arithmetic(letter .. "sqrt", "X(1 + 2 * ulp)", 1 + ulp, 1, 1, 1 + ulp)
    arithmetic(fma, "X(1 + ulp), X(1 - ulp), X(1)", 2, 2 - ulp, 2 - ulp, 2)
  end
  listed(cases)

  it("round that way", function() expressions.check(cases) end)

  it("are not fused under contracted maths", function()
    local body = "acc += __dmul_rn(x, x) - y; acc += __dsub_rn(x * x, y);"
    assert.equal(0, kpl.parallel_reduce(1, { x = 1 + 2 ^ -30, y = 1 + 2 ^ -29 }, body, { math = "contract" }))
  end)
end)

describe("the types and constants of the standard headers", function()
  local cases = {
    { "INT8_C(1) + UINT8_C(1) + INT16_C(1) + UINT16_C(1)", "int", 4 }, { "INTMAX_C(1)", "long", 1 },
    { "UINTMAX_C(1)", "uint64_t", 1 }, { "MB_LEN_MAX", "int", 16 }, { "WINT_MIN + WINT_MAX", "unsigned", 2 ^ 32 - 1 },
    { "FLT_EVAL_METHOD", "int", 0 }, { "FLT_ROUNDS", "int", 1 }, { "FLT_HAS_SUBNORM + DBL_HAS_SUBNORM", "int", 2 },
    { "FLT_DECIMAL_DIG", "int", 9 }, { "FLT_MIN_10_EXP", "int", -37 }, { "FLT_MAX_10_EXP", "int", 38 },
    { "DBL_DECIMAL_DIG", "int", 17 }, { "DBL_MIN_10_EXP", "int", -307 }, { "DBL_MAX_10_EXP", "int", 308 },
    { "MAXFLOAT", "float", 2 ^ 128 - 2 ^ 104 }, { "(float_t)1", "float" }, { "(double_t)1", "double" },
    { "(wchar_t)1", "int" }, { "alignof(max_align_t)", "size_t", 16 },
    { "sizeof(char[offsetof(struct padded, b[2])])", "size_t", 16 },
    { "__builtin_offsetof(struct padded, b)", "size_t", 8 }, { "sizeof(struct padded)", "size_t", 24 },
  }
  local function limits(name, bits, has_unsigned)
    local signed = bits == 64 and "long" or "int"
    add(cases, signed, -2 ^ (bits - 1), "%s_MIN", name)
    add(cases, signed, 2 ^ (bits - 1) - 1, "%s_MAX", name)
    if has_unsigned then add(cases, bits < 32 and "int" or "unsigned " .. signed, 2 ^ bits - 1, "U%s_MAX", name) end
  end
  for _, bits in ipairs { 8, 16, 32, 64 } do
    for _, kind in ipairs { "least", "fast" } do
      local width = kind == "fast" and bits > 8 and 64 or bits
      limits("INT_" .. kind:upper() .. bits, width, true)
      add(cases, "int" .. width .. "_t", nil, "(int_%s%d_t)1", kind, bits)
      add(cases, "uint" .. width .. "_t", nil, "(uint_%s%d_t)1", kind, bits)
    end
  end
  limits("INTPTR", 64, true)
  limits("INTMAX", 64, true)
  limits("WCHAR", 32)
  limits("SIG_ATOMIC", 32)
  listed(cases)
  tried.alignas = true

  it("are those of 64-bit Linux", function()
    expressions.check(cases, { before = "struct padded { char a; alignas(8) int b[3]; };" })
  end)
end)

describe("a library", function()
  it("can use the names in its types, tables and functions", function()
    local library = kpl.library [[
      static const uint_least16_t table[] = {FP_NORMAL, INT_FAST8_MAX};
      int_fast32_t pick(int n) { return min(table[n], 100) + __popc(n) + rsqrt(0.25); }
    ]]
    assert.equal(103, kpl.parallel_reduce(1, {}, "acc += pick(1);", { use = { library } }))
  end)
end)

describe("assert", function()
  it("fails a checked launch", function()
    local body = "assert(i < 1);"
    support.raises(function() kpl.parallel_for(2, {}, body, { checked = true }) end, "assert")
  end)
end)

describe("the complex functions", function()
  it("take real numbers too, and follow their argument's width", function()
    expressions.check(listed {
      { "creal(conj(2.5f))", "float", 2.5 }, { "cimag(csqrt(-4))", "double", 2 }, { "cabs(cexp(0.0f))", "float", 1 },
      { "carg(clog(1.0))", "double", 0 },
    })
  end)
end)

describe("the names", function()
  local function missing(names, from)
    local list = {}
    for name in pairs(names) do list[#list + 1] = not from[name] and name or nil end
    table.sort(list)
    return table.concat(list, " ")
  end

  it("are all tried above", function() assert.equal("", missing(expressions.provided, tried)) end)

  it("are those that docs/names.md lists", function()
    local defined, documented = {}, {}
    for name in pairs(expressions.provided) do defined[name] = true end
    local basics = files.read "jit/kernels/dialect/basics.h"
    local always = basics .. files.read "jit/kernels/builtins/maths.h"
    for name in always:gmatch "#define ([%w_]+)" do defined[name] = not name:lower():find "^kpl_" or nil end
    for name in basics:gmatch "[%w_]+_t%f[,;]" do defined[name] = true end
    local lists = files.read "docs/names.md":match "\n## The lists\n(.-)\n## "
    for name in lists:gmatch "`([%w_]+)`" do documented[name] = true end
    assert.equal("", missing(defined, documented))
    assert.equal("", missing(documented, defined))
  end)
end)
