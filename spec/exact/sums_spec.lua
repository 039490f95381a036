-- CI: hip sanitizers

local kpl = require "kpl"
local model = require "spec.exact.model"
local support = require "spec.support"
local list, raises, same = support.list, support.raises, model.assert_same

local exact, exact_float = kpl.exact_sum "double", kpl.exact_sum "float"
local both = kpl.combine { f64 = exact, f32 = exact_float }
local random = support.random(20)

local function sums_of(terms, options)
  local x = kpl.from_table("double", terms)
  local sums = kpl.parallel_reduce(#terms, { x = x }, "acc.f64 += x(i); acc.f32 -= -x(i);", both, options)
  return { sums.f64, sums.f32 }
end

local function check(terms, options)
  same({ model.sum(terms), model.sum(terms, "float") }, sums_of(terms, options))
end

describe("an exact sum is the true sum, rounded once", function()
  for _, kind in ipairs(model.kinds) do
    it(("of terms that are %s, with and without their cancelling"):format(kind), function()
      for _, n in ipairs { 1, 2, 3, 255, 700 } do
        local terms = model.terms(random, kind, n)
        check(terms)
        for position = 2, n do terms[n + position - 1] = -terms[position] end
        check(random:shuffle(terms))
      end
    end)
  end

  it("where that is a tie, or nearly one", function()
    for _, half in ipairs { 2 ^ -53, 2 ^ -24 } do
      for _, nudge in ipairs { 0, 2 ^ -1074, -2 ^ -1074, 2 ^ -64, -2 ^ -117 } do
        for _, start in ipairs { 1, 1 + 2 * half, 2 - 2 * half, -1 } do check { start, half, nudge } end
      end
    end
    same({ 1 + 2 ^ -24, 1 + 2 ^ -23 }, sums_of { 1, 2 ^ -24, 2 ^ -80 }) -- rounding twice would give a float of 1
  end)

  it("with infinities and NaNs as in IEEE addition, and overflow only at the end", function()
    local most, inf, nan = 1.7976931348623157e308, math.huge, 0 / 0
    same({ most, inf }, sums_of { most, most, most, -most, -most })
    same({ inf, inf }, sums_of { most, 2 ^ 970 })
    same({ most, inf }, sums_of { most, 2 ^ 970, -2 ^ -1074 })
    same({ -inf, -inf }, sums_of { most, most, -inf, 1 })
    same({ inf, inf }, sums_of { 1, inf, inf })
    same({ nan, nan }, sums_of { inf, 1, -inf })
    same({ nan, nan }, sums_of { 1, nan, inf })
  end)

  it("which starts from +0, and keeps its sign if it underflows", function()
    local minus_zero = -1 / math.huge
    same({ 0, 0 }, sums_of { minus_zero, minus_zero })
    same({ 0, 0 }, sums_of { -3, 3 })
    same({ -2 ^ -150, minus_zero }, sums_of { -2 ^ -150 })
    same(0, kpl.parallel_reduce(0, {}, "acc += 1;", exact))
  end)

  it("of so many terms that every part of it fills up", function()
    local n, x = support.size(3e6, 6e4), 2 - 2 ^ -52
    local sums = kpl.parallel_reduce(n, { x = x }, "acc.f64 += x; acc.f32 += i;", both)
    same({ n * x, support.bits.round_to_float(n * (n - 1) / 2) }, { sums.f64, sums.f32 })
    same(-3 * 2 ^ 14 * (x * 2 ^ 12), kpl.parallel_reduce(3, { x = x }, [[
      acc += 1;
      for (int k = 0; k < 1 << 14; k++) acc -= x * 4096;
      acc--;
    ]], exact))
  end)

  local terms = model.terms(random, "wide", 1200)
  local x, total = kpl.from_table("double", terms), model.sum(terms)

  it("in checked mode, and under every maths mode", function()
    local products = list(1200, function(i) return terms[i + 1] * terms[1200 - i] end)
    for _, options in ipairs { { checked = true }, { math = "contract" }, { math = "fast" } } do
      same(model.sum(products), kpl.parallel_reduce(1200, { x = x }, "acc += x(i) * x(1199 - i);", exact, options))
    end
  end)

  it("over an mdrange, with terms that only some items have", function()
    local body = "int64_t k = i * 3 + j; if (x(k) < 0) { acc -= -x(k); return; } acc += x(k);"
    same(total, kpl.parallel_reduce(kpl.mdrange({ 0, 0 }, { 400, 3 }), { x = x }, body, exact))
  end)

  it("over teams of any shape, whose lanes may have terms of their own", function()
    for _, teams in ipairs { kpl.team(10, kpl.AUTO, { vector_length = 4 }), kpl.team(10, 3) } do
      same(total, kpl.parallel_reduce(teams, { x = x }, [[
        KPL_TEAM_FOR(row, 12 * league_rank, 12 * league_rank + 12) {
          acc += x(10 * row);
          KPL_VECTOR_FOR(k, 1, 10) { acc += x(10 * row + k); }
        }
        kpl_team_barrier();
      ]], exact))
    end
  end)

  it("beside other reducers, which keep their order", function()
    local function run(reducer)
      local parts = kpl.combine { e = reducer, plain = kpl.sum(), count = kpl.sum "int" }
      return kpl.parallel_reduce(1200, { x = x }, "acc.e += x(i); acc.plain += x(i); acc.count++;", parts)
    end
    local result = run(exact)
    same({ total, run(kpl.sum()).plain, 1200 }, { result.e, result.plain, result.count })
  end)

  for _, n in ipairs { 2, 20 } do
    it(("in arrays of %d, at any depth"):format(n), function()
      local reducer = kpl.array(kpl.combine { a = exact_float, b = kpl.array(exact, 3), top = kpl.max "int" }, n)
      local result = kpl.parallel_reduce(1200, { x = x, n = kpl.int32(n) }, [[
        acc[i % n].a += x(i);
        (acc[i % n].b)[i / n % 3] += x(i);
        acc[0].top = kpl_max(acc[0].top, (int)i);
      ]], reducer)
      assert.equal(1199, result[1].top)
      for k = 0, n - 1 do
        same(model.sum(list(1200 / n, function(j) return terms[j * n + k + 1] end), "float"), result[k + 1].a)
        same(list(3, function(b)
          return model.sum(list(400 / n, function(j) return terms[(3 * j + b) * n + k + 1] end))
        end), result[k + 1].b)
      end
    end)
  end

  it("into views, in a graph that runs it by itself", function()
    local y, into = kpl.view("double", 1200), { f64 = kpl.view("double", {}), f32 = kpl.view("float", {}) }
    local graph = kpl.graph(function()
      kpl.parallel_for(1200, { x = x, y = y }, "y(i) += x(i);")
      kpl.parallel_reduce(1200, { x = y }, "acc.f64 += x(i); acc.f32 -= -x(i);", both, { into = into })
    end, { optimize = true })
    graph:launch(2)
    same({ 2 * total, 2 * model.sum(terms, "float") }, { into.f64:get(), into.f32:get() })
    assert.matches("it has an exact sum", graph:explain())
  end)

  it("after a launch that failed halfway", function()
    local function run(bad)
      local args = { x = x, bad = kpl.int64(bad) }
      return kpl.parallel_reduce(1200, args, "acc += x(i == bad ? -1 : i);", exact, { checked = true })
    end
    raises(function() run(1000) end, "index (-1) is out of bounds")
    same(total, run(-1))
  end)

  it("and has the same bits everywhere", function()
    local seeded = support.random(1)
    assert.equal("4125c6110d929377", support.bits.digest(list(#model.kinds, function(k)
      return sums_of(model.terms(seeded, model.kinds[k + 1], 5000))
    end)))
  end)
end)

describe("an exact sum's mistakes name their cause", function()
  local y = kpl.view("double", 1)
  local function launch(body, reducer)
    return function() kpl.parallel_reduce(1, { y = y }, body, reducer or exact) end
  end

  it("when it is read or assigned, at that line", function()
    local words = "an exact sum has no value until the launch ends"
    for _, body in ipairs { "acc = acc + 1;", "acc *= 2;", "y(0) = acc;", "y(0) = acc += 1;", "double *p = &acc;" } do
      raises(launch(body), words)
    end
    raises(launch("auto copy = acc;", both), words)
    raises(launch("double *p = acc;", kpl.array(exact, 2)), words)
    local line = debug.getinfo(1, "l").currentline
    raises(launch [[ acc += 1;
      if (acc > 1) return;
    ]], "sums_spec.lua:" .. line + 2, words)
  end)

  it("where it cannot serve", function()
    raises(launch "acc += kpl_complex(1, 2);", "takes real terms")
    raises(launch "#if __has_builtin(__builtin_trap) || 1\n acc += 1;\n#endif", "only in code that kpl reads")
    raises(function() kpl.parallel_scan(1, {}, "acc.f32 += 1;", both) end, "a scan cannot take an exact sum")
    raises(function()
      kpl.parallel_for(kpl.team(1), { plus = exact }, "KPL_TEAM_REDUCE(s, plus, j, 0, 2) { s += j; }")
    end, "reducer 'plus' has an exact sum")
    for _, type in ipairs { "int", "half", "complex128" } do
      raises(function() kpl.exact_sum(type) end, "needs double or float")
    end
    raises(function() kpl.array(exact, 5000) end, "at most 4096 exact sums", "scatter")
  end)
end)
