-- CI: hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local compiles, list, raises = support.compiles, support.list, support.raises

describe("a scalar", function()
  it("is a double, a bool, or the type that it was cast to", function()
    local out = kpl.view("double", 9)
    local args = {
      out = out, m = 2, yes = true, whole = kpl.int64(2), single = kpl.float(0.1), tiny = kpl.int8(-128),
      byte = kpl.cast("uint8", 255), wide = kpl.uint64(2 ^ 63), short16 = kpl.uint16(65535),
    }
    kpl.parallel_for(kpl.range(3, 4), args, [[
      double values[] = {i / m, (double)(i / whole), (double)yes, single, (double)tiny, (double)byte, (double)wide,
                         (double)short16, (double)(sizeof m + sizeof yes + sizeof single + sizeof tiny)};
      for (int n = 0; n < 9; n++) out(n) = values[n];
    ]])
    assert.view_equal({ 1.5, 1, 1, support.bits.round_to_float(0.1), -128, 255, 2 ^ 63, 65535, 14 }, out)
  end)

  it("is refused if its type cannot hold it", function()
    raises(function() kpl.int8(128) end, "128", "int8")
    raises(function() kpl.int32(0.5) end, "0.5")
    raises(function() kpl.uint32(-1) end, "-1")
    raises(function() kpl.parallel_for(1, { text = "1" }, "(void)text;") end, "text")
  end)
end)

describe("a kernel is compiled again", function()
  local function scale(v, factor) kpl.parallel_for(v:size(), { v = v, factor = factor }, "v(i) = factor * (i + 1);") end

  it("for new types and layouts, but not for new values and extents", function()
    scale(kpl.view("double", 3), 1)
    local longer, single = kpl.view("double", 4), kpl.view("float", 2)
    local strided = kpl.view("double", 2, { strides = { 3 } })
    assert.equal(0, compiles(function() scale(longer, 2.5) end))
    assert.equal(1, compiles(function() scale(strided, 2) end))
    assert.equal(1, compiles(function() scale(single, 3) end))
    assert.view_equal({ 2.5, 5, 7.5, 10 }, longer)
    assert.view_equal({ 2, 4 }, strided)
    assert.view_equal({ 3, 6 }, single)
  end)

  it("for a new constant, which can size an array", function()
    local out = kpl.view("double", 3)
    local function run(n)
      local args = { out = out, n = kpl.const(kpl.int32(n)), third = kpl.const(1 / 3), far = kpl.const(-math.huge) }
      kpl.parallel_for(1, args, "int room[n]; out(0) = sizeof room / sizeof(int); out(1) = third; out(2) = far;")
    end
    assert.equal(2, compiles(function() run(4); run(7); run(4) end))
    assert.view_equal({ 4, 1 / 3, -math.huge }, out)
  end)
end)

describe("an argument's name", function()
  it("may be a library's or a C++ keyword", function()
    local args = { y0 = kpl.view("double", 1), new = kpl.from_table("double", { 1 }), gamma = 2, I = 4 }
    args.class, args.max, args.exp, args.blockIdx = 8, 16, 32, 64
    kpl.parallel_for(1, args, "y0(i) = new(i) + gamma + I + class + max + exp + blockIdx;")
    assert.equal(127, args.y0[0])
  end)

  it("may be a struct's or the preprocessor's, and no macro of the user's disturbs ours", function()
    local cell = kpl.struct("cell", "double mass;")
    local args = { cell = kpl.from_table(cell, { { mass = 1 }, { mass = 2 } }), defined = true }
    args.heavy, args.rank = kpl.cast(cell, { mass = 2 }), kpl.const(kpl.int64(10))
    args.light, args.room = kpl.const(kpl.cast(cell, { mass = 0.5 })), kpl.scratch(cell, 2)
    local use = { kpl.library "#define plan 100\n#define visibility 1000" }
    assert.equal(2 * 1112.5, kpl.parallel_reduce(kpl.team(1, 2), args, [[
      KPL_TEAM_FOR(j, 0, 2) {
        room(j) = light;
        acc += kpl_count(kpl_slice(cell, KPL_ALL), heavy) + room(j).mass + defined + rank + plan + visibility;
      }
    ]], { use = use, checked = true }))
  end)

  it("may not be an index, acc, final, ours, or anything but a C name", function()
    for _, name in ipairs { "i", "acc", "final", "kpl_mine", "KPL_MINE", "for", "two words", "1st" } do
      raises(function() kpl.parallel_scan(1, { [name] = 1 }, "") end, name)
    end
    raises(function() kpl.parallel_for(kpl.mdrange({ 0, 0 }, { 1, 1 }), { j = 1 }, "") end, "j")
    raises(function() kpl.parallel_for(kpl.team(1), { team_rank = 1 }, "") end, "team_rank")
  end)
end)

describe("a body", function()
  it("sees its own writes through views that overlap", function()
    local body = "a(i) = 1; b(i) = 2; a(i) += 10;"
    local a, b = kpl.view("int", 100), kpl.view("int", 100)
    kpl.parallel_for(100, { a = a, b = b }, body)
    assert.view_equal(11, a)
    kpl.parallel_for(100, { a = a, b = a }, body)
    assert.view_equal(12, a)
  end)

  it("ends one iteration with return", function()
    local v = kpl.view("int", 600)
    kpl.parallel_for(600, { v = v }, "if (i % 3) return; v(i) = 1;")
    assert.view_equal(list(600, function(i) return i % 3 == 0 and 1 or 0 end), v)
  end)

  it("knows a view's facts, and evaluates each index once", function()
    local out, v = kpl.view("int64", 9), kpl.offset_view("int16", { { -1, 1 }, { 4, 8 } })
    kpl.parallel_for(1, { out = out, v = v, cell = kpl.view("int", {}) }, [[
      auto n = 0;
      out(n++) = kpl_extent(v, 1);
      out(n++) = kpl_begin(v, 0);
      out(n++) = kpl_end(v, 1);
      out(n++) = kpl_size(v);
      out(n++) = sizeof(kpl_typeof(v));
      out(n++) = kpl_size(cell) + cell();
      out(n++) = KPL_ON_GPU;
      int least = kpl_min(n++, 100), most = kpl_max(-5, n++);
      out(least) = most;
      out(most) = n;
    ]])
    assert.view_equal({ 5, -1, 9, 15, 2, 1, kpl.space():is_gpu() and 1 or 0, 8, 9 }, out)
  end)

  it("has the standard constants and printf with no headers", function()
    local out = kpl.view("double", 6)
    kpl.parallel_for(1, { out = out }, [[
      out(0) = M_PI, out(1) = DBL_EPSILON, out(2) = INT_MIN, out(3) = UINT32_MAX, out(4) = INFINITY, out(5) = FLT_MIN;
      if (out(0) < 0) printf("%d %g\n", (int)i, out(0));
    ]])
    assert.view_equal({ math.pi, 2 ^ -52, -2 ^ 31, 2 ^ 32 - 1, math.huge, 2 ^ -126 }, out)
  end)
end)

describe("a library", function()
  local vectors = kpl.library [[
    typedef struct { float x, y, z; } float3;
    #define SQUARE(v) ((v) * (v))
    const int first = 2;
    static const int primes[] = {first, 3, 5};
    static inline float max(float a, float b) { return a > b ? a : b; }
    float norm2(float3 v) { return SQUARE(v.x) + SQUARE(v.y) + SQUARE(v.z); }
  ]]

  it("gives functions, types, macros and tables, and may use another that is given twice", function()
    local more = kpl.library("float prime_norm(int n) { float3 v = {(float)primes[n], 1, 2}; return norm2(v); }", {
      use = { vectors },
    })
    local out = kpl.view("double", 3)
    kpl.parallel_for(3, { out = out }, "out(i) = max(prime_norm(i), 10);", { use = { more, vectors } })
    assert.view_equal({ 10, 14, 30 }, out)
  end)

  it("holds tables that use other constants or lack const, and designated initialisers", function()
    local tables = kpl.library [[
      #define TWICE(x) \
        (2 * (x))
      typedef struct { double a, b; } pair;
      static const double unit = 0.5;
      double sum_of(pair p) { return p.a + p.b; }
      const double steps[] = {unit, TWICE(unit), 3};
      int offsets[] = {10, 20, 30};
    ]]
    local body = "pair p = {.a = steps[i], .b = offsets[i]}; acc += sum_of(p) * isnormal(p.a);"
    assert.equal(64.5, kpl.parallel_reduce(3, {}, body, { use = { tables } }))
  end)

  it("is part of the kernel, so that another library makes another kernel", function()
    for value = 1, 2 do
      local use = { kpl.library("#define VALUE " .. value) }
      assert.equal(value, kpl.parallel_reduce(1, {}, "acc += VALUE;", { use = use }))
    end
  end)
end)

describe("a launch", function()
  it("refuses options that are unknown or not its own, and runs nothing", function()
    local v = kpl.view("int", 1)
    local function launch(options) return function() kpl.parallel_for(1, { v = v }, "v(i) = 1;", options) end end
    raises(launch { mth = "fast" }, "mth")
    raises(launch { math = "loose" }, "loose")
    raises(launch { into = v }, "into")
    raises(launch { total = true }, "total")
    assert.view_equal(0, v)
  end)
end)
