-- kpl reads the user's C before a compiler does. Whatever it makes of it, the kernel means what it does in C.
-- CI: hip no-luajit

local expressions = require "spec.core.expressions"
local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

local space = kpl.space():name()
local on_gpu = space == "cuda" or space == "hip"

--- Runs the statements `before`, and then checks each { expression, value }, all in one kernel.
local function assert_values(cases, kernel)
  local lines, arguments = { kernel.before or "" }, { got = kpl.view("double", #cases) }
  for n, case in ipairs(cases) do lines[n + 1] = ("got(%d) = %s;"):format(n - 1, case[1]) end
  for name, value in pairs(kernel.arguments or {}) do arguments[name] = value end
  local use = { kernel.library and kpl.library(kernel.library) }
  kpl.parallel_for(kernel.label or "values", 1, arguments, table.concat(lines, "\n"), { use = use })
  for n, got in ipairs(arguments.got:to_table()) do
    assert.near(cases[n][2], got, 1e-14 * math.abs(cases[n][2]), cases[n][1])
  end
end

-- This comes before any support.generated(), while sources still go where CI looks for every built-in.
describe("where C++ differs from C", function()
  it("comparisons, characters, enumerators, enums and ?: are ints", function()
    expressions.check({
      { "X(1) > 0", "int", 1 }, { "X(1) != 1", "int", 0 }, { "!X(0)", "int", 1 }, { "X(1) && one", "int", 1 },
      { "X(0) || one", "int", 1 }, { "(X(1), one > 0)", "int", 1 }, { "'a'", "int", 97 }, { "WEST", "int", 1 },
      { "one ? byte : byte", "int", 200 }, { "one ? one > 0 : one < 0", "int", 1 }, { "one ? 1.5f : 2", "float", 1.5 },
      { "sizeof(one > 0)", "size_t", 4 }, { "sizeof 'a'", "size_t", 4 }, { "sizeof !one", "size_t", 4 },
      { "sizeof(one ? byte : byte)", "size_t", 4 }, { "sizeof(typeof(one < 2))", "size_t", 4 },
      { "kpl_team_broadcast(one > 0, 0)", "int", 1 }, { "kpl_team_broadcast('a', 0)", "int", 97 },
      { "kpl_team_broadcast(one ? byte : byte, 0)", "int", 200 },
      { "count", "int", 2 }, { "doubled", "int", 400 },
      { "heading", "int", 0 }, { "2 * heading - 1", "int", -1 }, { "heading - 1 < 0", "int", 1 },
      { "turned", "int", 1 }, { "lamp", "int", 7 }, { "sizeof(enum compass)", "size_t", 4 },
    }, {
      policy = kpl.team(1, 1),
      before = [[
        const int64_t i = team_rank;
        const uint8_t byte = 200 * one;
        auto count = one > 0;
        count += one < 2;
        auto doubled = one ? byte : byte;
        doubled += byte;
        enum compass { EAST, WEST };
        enum compass heading = i ? WEST : EAST, turned = heading;
        turned++;
        typedef enum { OFF, ON } state;
        state lamp = 7;
      ]],
    })
  end)

  it("a constant may be worked out with maths", function()
    local squares = table.concat(list(10000, function(n) return n * n end), ",")
    assert_values({
      { "nodes[i]", -math.sqrt(0.6) }, { "nodes[i + 2]", math.sqrt(0.6) }, { "rule[i].weight", 8 / 9 },
      { "rule[i + 1].angle", math.pi }, { "grid[i + 1][i]", 1024 }, { "grid[i][i + 1]", 2 }, { "ceiling", 7 },
      { "thirds[i + 1]", 2 / 3 }, { "sizeof padding / sizeof *padding", 6 }, { "words[i + 1][1]", ("w"):byte() },
      { "single[i]", support.bits.round_to_float(math.sqrt(2)) }, { "squares[i + 9999]", 9999 ^ 2 },
      { "own[i + 1]", math.exp(1) }, { "sizeof row", 4 },
    }, {
      before = "static const double own[] = {log(1.0), exp(1.0)}; char row[kpl_min(ROWS, COLUMNS)];",
      library = [[
        enum { ROWS = 4, COLUMNS = 6 };
        static const double nodes[] = {-sqrt(3.0 / 5), 0, sqrt(3.0 / 5)};
        static const struct { double weight, angle; } rule[] = {{fabs(-8.0 / 9), 0}, {0, 4 * atan(1.0)}};
        const double grid[2][2] = {{floor(1.5), abs(-2)}, {pow(2, 10), 0}};
        static const double ceiling = fmax(fmin(7.0, 9.0), kpl_max(1, 2));
        static const double thirds[] = {(double)(1.0L / 3), (double)(2.0L / 3)};
        static const int padding[kpl_max(ROWS, COLUMNS)] = {0};
        static const char *const words[] = {"one", "two"};
        static const float single[] = {sqrtf(2)};
        static const int squares[] = {]] .. squares .. "};",
    })
  end)

  it("a table's maths is rounded once, and a function may declare what comes later", function()
    local use = { kpl.library "static const double table[] = {exp(1767 / 1000.)};" }
    assert.equal(tonumber "0x1.769bee00f71b1p+2", kpl.parallel_reduce(1, {}, "acc += table[0];", { use = use }))
    use = { kpl.library "int first(void) { int later(void); return later(); }\nint later(void) { return 7; }" }
    assert.equal(7, kpl.parallel_reduce(1, {}, "acc += first();", { use = use }))
  end)

  it("a bit-field holds every value of its enum", function()
    local body = "enum side { N, E, S, W }; struct { enum side side : 2; } cell = {W}; acc += cell.side;"
    assert.equal(3, kpl.parallel_reduce(1, {}, body))
  end)

  it("a maths function is a pointer in code that is not parsed too", function()
    local use = { kpl.library "#ifdef __ANY\n#endif\ndouble apply(double (*f)(double), double x) { return f(x); }" }
    assert.equal(3, kpl.parallel_reduce(1, {}, "acc += apply(sqrt, 9);", { use = use }))
  end)

  it("a maths function can be passed, stored and called through a pointer", function()
    assert_values({
      { "apply(sqrt, x)", 1.5 }, { "apply(cos, x)", math.cos(2.25) }, { "apply(&floor, x)", 2 },
      { "unary[i](x)", math.sin(2.25) }, { "unary[i + 1](x)", math.exp(2.25) }, { "unary[i + 2](-x)", 2.25 },
      { "binary(x, 2)", 2.25 ^ 2 }, { "single(x)", 1.5 }, { "sizeof sqrt((float)x)", 4 },
    }, {
      arguments = { x = 2.25 },
      before = "const of_two binary = pow; float (*single)(float) = sqrtf;",
      library = [[
        typedef double (*of_two)(double, double);
        double apply(double (*f)(double), double at) { return f(at); }
        static double (*const unary[])(double) = {sin, exp, fabs};
      ]],
    })
  end)
end)

describe("a name", function()
  it("may hold letters beyond ASCII", function()
    assert_values({ { "Δt", 0.5 }, { "größe", 3 }, { "площадь(größe)", 9 }, { "ρ(i)", 6 }, { "2 * π", 6.5 } }, {
      arguments = { ["Δt"] = 0.5, ["ρ"] = kpl.from_table("double", { 6 }) },
      before = "const double größe = ρ(i) * Δt;",
      library = "#define π 3.25\ndouble площадь(double 边) { return 边 * 边; }",
    })
  end)

  it("is the argument's in a library's macro, though a member and a constant have it too", function()
    local use = { kpl.library [[
      const int n = 100, m = 1000;
      struct particle { int n, m; double acc; };
      int outer(void) { return n + m; }
      #define DEPOSIT(p) acc += n * (p).n + m * (p).m + (p).acc
    ]] }
    local arguments = { n = kpl.int64(3), m = kpl.const(kpl.int64(4)) }
    local body = "struct particle p = {1, 10, 0.5}; DEPOSIT(p); acc += outer();"
    assert.equal(3 + 40 + 0.5 + 1100, kpl.parallel_reduce(1, arguments, body, { use = use }))
  end)
end)

describe("unusual spelling", function()
  it("hides no read of a view, in a launch so large that a CPU streams its stores", function()
    kpl.configure { threads = 2 } -- whose caches the ballast outweighs, though no page of it is touched
    local fact, n = support.generated(), on_gpu and 301 or 70001
    local arguments = { ballast = kpl.view(kpl.struct("slab", "char bytes[2048];"), n, { init = false }) }
    for name in ("tested scaled digraph out"):gmatch "%S+" do
      arguments[name] = kpl.view(name, "double", n)
      kpl.deep_copy(arguments[name], 7)
    end
    kpl.parallel_for("spelling", n, arguments, [[
      (void)kpl_size(ballast);
      double flag<:1:> = <% 0 %>;
      #define THRESHOLD 5.
      tested(i) > THRESHOLD ? (flag[0] = 1) : (flag[0] = 2);
      tested(i) = 0;
      #define FACTOR 3.
      scaled(i) *= FACTOR;
      digraph(i) = BEFORE + 1;
      out(i) = flag<:0:>;
    ]], { use = { kpl.library "%:define BEFORE di %:%: graph(i)" } })
    for name, want in pairs { tested = 0, scaled = 21, digraph = 8, out = 1 } do
      assert.view_equal(want, arguments[name])
    end
    assert.equal(on_gpu and 0 or 1, fact("spelling", "STREAMS"))
  end)

  it("hides nothing about a loop that a GPU might stage", function()
    local n = 300
    local x, sums = kpl.from_table("int", list(n, function(j) return j end)), kpl.view("int", { n, 3 })
    kpl.parallel_for(n, { x = x, sums = sums }, [[
      #define EMPTY
      int odd_items = 0, even_terms = 0, all = 0;
      if (i % 2) <% odd_items = 1; for (int j = 0; j < kpl_size(x); j++) odd_items += x(j); %>
      for (int j = 0; j < kpl_size(x); j++) { even_terms += x(j); j EMPTY ++; }
      for (int j = 0; j < kpl_size(x); j++) do all += x(j); while (0);
      sums(i, 0) = odd_items, sums(i, 1) = even_terms, sums(i, 2) = all;
    ]])
    local all = n * (n - 1) / 2
    assert.view_equal(list(n, function(i) return { i % 2 * (all + 1), (all - n / 2) / 2, all } end), sums)
  end)
end)

describe("an integer sum of floating-point terms", function()
  it("is the same on every space and at every thread count", function()
    local n, reducer = support.size(100003, 5003), kpl.array(kpl.sum "int64", 3)
    local function sums(where)
      return kpl.parallel_reduce(kpl.range(0, n, { space = where }), { weight = 3 }, [[
        acc[0] += (i * 7919 % 2001 - 1000) / 97.0;
        acc[1] += weight * 0x1p44 + i;
        acc[2] += weight / 2;
      ]], reducer)
    end
    local want = sums "serial"
    assert.equal(n, want[3])
    assert.same(want, sums(space))
    for threads = 1, 4 do
      kpl.configure { threads = threads }
      assert.same(want, sums "openmp", threads .. " threads")
    end
  end)
end)

describe("a library's function that nothing calls", function()
  it("changes nothing, though it has a loop or needs a team", function()
    local fact = support.generated()
    local function batch(label, body, source)
      local y = kpl.view("double", 5)
      kpl.parallel_for(label, 5, { y = y }, body, { use = { source and kpl.library(source) } })
      assert.view_equal({ 0, 1, 3, 6, 10 }, y)
      return fact(label, "BATCH")
    end
    local helpers = [[
      double triangle(int n) { double sum = 0; for (int k = 1; k <= n; k++) sum += k; return sum; }
      double shared(double x) { kpl_team_barrier(); return kpl_team_sum(x); }
      double indirect(double x) { return shared(x); }
    ]]
    local closed_form = "y(i) = i * (i + 1) / 2;"
    local alone = batch("alone", closed_form)
    assert.equal(alone, batch("uncalled", closed_form, helpers))
    assert.is_true(batch("called", "y(i) = triangle(i);", helpers) < alone)
    raises(function() batch("refused", "y(i) = indirect(i);", helpers) end, "needs a team policy")
  end)
end)

describe("C that kpl does not read", function()
  local fact
  setup(function() fact = support.generated() end)

  -- A short body with no loop is given a larger batch, if it was read.
  local function assert_unread(label) assert.equal(1, fact(label, "BATCH"), "kpl reads this C now: choose other C") end

  it("still has the standard names, and the user's own meanings for them", function()
    assert_values({
      { "rsqrt(x)", 0.5 }, { "min(x, 3)", 3 }, { "norm3d(x, 4, 7)", 9 }, { "__popc((unsigned)x + 3)", 3 },
      { "fpclassify(x) == FP_NORMAL", 1 }, { "isgreater(x, 1.0)", 1 }, { "UINT8_C(200) + DBL_MAX_10_EXP", 508 },
      { "inverse_cube_root(2 * x)", 0.5 }, { "y0", 10 }, { "j1", 11 }, { "range.max", 12 }, { "new", 2 },
      { "scaled", 10 }, { "steps[i + 1]", 5 },
    }, {
      label = "unread",
      arguments = { x = 4, y0 = 10, new = 2 },
      before = [[
        #ifdef __ONLY_A_COMPILER_COULD_KNOW
        #endif
        const int j1 = 11;
        struct { double max; } range = {12};
        const double scaled =
        #define FIVE 5.
          new * FIVE;
      ]],
      library = "static const int steps[] = {4, 5};\ndouble inverse_cube_root(double v) { return rcbrt(v); }",
    })
    assert_unread "unread"
  end)

  it("may use an attribute that every compiler knows", function()
    assert_values({ { "twice(x)", 4 } }, {
      label = "attribute",
      arguments = { x = 2 },
      library = "__attribute__((warn_unused_result)) double twice(double v) { return 2 * v; }",
    })
    assert_unread "attribute"
  end)

  it("may use system headers and GNU C on a CPU", function()
    local compiles_for_gpu = on_gpu or (os.getenv "KPL_ALSO_COMPILE" or "") ~= ""
    if compiles_for_gpu then return pending "NVRTC has neither" end
    assert_values({
      { "strlen(word)", 5 }, { "toupper(word[i])", ("H"):byte() }, { "cimag(cexp(I * x))", math.sin(2) },
      { "({ const double t = x + 1; t * t; })", 9 }, { "sizeof(struct tight)", 5 }, { "(x - 2) ?: 7", 7 },
    }, {
      arguments = { x = 2 },
      before = 'const char *word = "hello"; __asm__ volatile("");',
      library = [[
        #include <complex.h>
        #include <ctype.h>
        #include <string.h>
        struct __attribute__((packed)) tight { char tag; int value; };
      ]],
    })
  end)
end)

describe("a body is refused", function()
  local function assert_refused(body, ...)
    raises(function() kpl.parallel_reduce(1, { m = kpl.view("double", { 2, 3 }) }, body, { checked = false }) end, ...)
  end

  local function nested(open, depth) return open:rep(depth) .. "1" .. (")"):rep(depth) end

  it("if its brackets nest more than 1024 deep", function()
    assert_refused("acc += " .. nested("(", 1025) .. ";", "brackets", "limit of 1024")
    assert_refused(("{"):rep(1e5) .. ("}"):rep(1e5), "brackets", "limit of 1024")
  end)

  it("if its macros make more than 2^20 tokens", function()
    local doublings = list(40, function(n) return ("#define T%d T%d + T%d\n"):format(n + 1, n, n) end)
    assert_refused("#define T0 1\n" .. table.concat(doublings) .. "acc += T40;", "macros", "limit of 1048576 tokens")
  end)

  it("if its macros nest more than 256 deep", function()
    assert_refused("#define SAME(x) x\nacc += " .. nested("SAME(", 257) .. ";", "macros", "limit of 256")
  end)

  it("if it is sure to ask for a dimension that a view lacks", function()
    assert_refused("acc += kpl_extent(m, 2);", "'m' has rank 2", "no dimension 2")
    assert_refused("acc += kpl_begin(m, -1);", "'m' has rank 2", "no dimension -1")
    assert_refused("enum { Z = 2 }; acc += kpl_end(m, Z + 1);", "'m' has rank 2", "no dimension 3")
  end)

  it("but not for such a dimension under a condition, nor for nesting within the limits", function()
    assert_values({
      { "rank > 2 ? kpl_extent(m, 2) : kpl_extent(m, 1)", 3 }, { "rank > 2 && kpl_begin(m, 2)", 0 }, { "depth", 1 },
      { nested("SAME(", 256), 1 }, { nested("(", 200), 1 },
    }, {
      arguments = { m = kpl.view("double", { 2, 3 }), rank = 2 },
      before = "#define SAME(x) x\nint64_t depth = 1; if (rank > 2) depth = kpl_end(m, 2);",
    })
  end)
end)
