-- CI: hip sanitizers

local kpl = require "kpl"
local model = require "spec.exact.model"
local support = require "spec.support"
local list, raises, same = support.list, support.raises, model.assert_same

local random = support.random(21)
local CELLS = 5

--- Adds term i to cell i % CELLS of a view that starts with `olds`, and returns those cells. A view with many `more`
--- gets atomics, and one with none gets private copies if the terms are many.
local function scatter(terms, type, max, olds, more, options)
  local view = kpl.view("sums", type, CELLS + more)
  local used = view:sub { 0, CELLS }
  kpl.deep_copy(used, kpl.from_table(type, olds))
  local args = { s = kpl.scatter(view, { max = max }), x = kpl.from_table("double", terms) }
  kpl.parallel_for(#terms, args, "if (i % 2) s(i % 5) += x(i); else s(i % 5) -= -x(i);", options)
  return used:to_table()
end

local function predict(terms, type, max, olds)
  return list(CELLS, function(cell)
    local own = list(#terms / CELLS, function(k) return terms[k * CELLS + cell + 1] end)
    return model.sum(own, type, max, olds[cell + 1])
  end)
end

local function check(terms, type, max, olds, options)
  local expected = predict(terms, type, max, olds)
  for _, more in ipairs { 0, 70000 } do same(expected, scatter(terms, type, max, olds, more, options)) end
end

local function largest(terms)
  local max = 2 ^ -1074
  for _, x in ipairs(terms) do max = math.max(max, math.abs(x)) end
  return max
end

local zeros = { 0, 0, 0, 0, 0 }

describe("a scatter with max holds each cell's old value plus its terms, rounded once", function()
  for _, kind in ipairs(model.kinds) do
    it(("for terms that are %s"):format(kind), function()
      local terms = model.terms(random, kind, 1500)
      check(terms, "double", largest(terms), model.terms(random, kind, CELLS))
      check(terms, "float", largest(terms), zeros)
    end)
  end

  it("with a bound that is a billion times too large", function()
    local terms = random:doubles(1500, 1, 2)
    same(predict(terms, "double", nil, zeros), scatter(terms, "double", 2e9, zeros, 0))
  end)

  it("and drops what lies over 90 bits below the bound, towards zero", function()
    local unit = 2 ^ -90
    same({ unit, -unit, 0, 3 * unit, 1.9 },
      scatter({ 1.5 * unit, -1.9 * unit, 0.9 * unit, 3 * unit, 1.9 }, "double", 1.9, zeros, 0))
  end)

  it("however far the old value is from the terms, and if it breaks a tie", function()
    local ties = { 1, 1, 1, -1, -1, 2 ^ -53, 2 ^ -53, 2 ^ -53, -2 ^ -53, 2 ^ -54 }
    check(ties, "double", 1, { 0, 2 ^ -1074, -2 ^ -300, -2 ^ -170, 1 })
    for power = -250, 250, 7 do
      check(ties, "double", 1, list(CELLS, function() return -2 ^ power end))
    end
    check(ties, "double", 1, { math.huge, 0 / 0, -math.huge, 1e308, 2 ^ 53 })
    same({ 0, -1 / math.huge, 0, 0, 0 }, scatter({ 1, 0 }, "double", 1, { -1, -1 / math.huge, 0, 0, 0 }, 0))
  end)

  it("for more terms than a thread's queue holds, in a view that is large enough for one", function()
    local n, view = support.size(2e6, 2e4), kpl.view("double", 70000)
    kpl.parallel_for(n, { s = kpl.scatter(view, { max = 1 }) }, "s(i % 4 * 20000) += 0.1;")
    same(list(4, function() return n / 4 * 0.1 end), view:sub { 0, 70000, 20000 }:to_table())
  end)

  it("when neighbouring items add different numbers of terms, of either sign and with carries", function()
    local items, places = 777, 11
    local terms = random:doubles(items, -2 ^ -24, 2 ^ -24)
    local turns = list(items, function() return random:integer(0, 3) end)
    local own, view = list(places, function() return {} end), kpl.view("double", 70000)
    for i = 0, items - 1 do
      for turn = 0, turns[i + 1] - 1 do table.insert(own[(i + turn) % places + 1], terms[i + 1] * (turn + 1)) end
    end
    local args = { s = kpl.scatter(view, { max = 1 }), x = kpl.from_table("double", terms) }
    args.turns = kpl.from_table("int", turns)
    kpl.parallel_for(items, args, "for (int t = 0; t < turns(i); t++) s((i + t) % 11) += x(i) * (t + 1);")
    same(list(places, function(k) return model.sum(own[k + 1], "double", 1, 0) end), view:sub { 0, places }:to_table())
  end)

  it("for halves", function()
    check(model.terms(random, "ordinary", 1500), "half", 1, { 0, 1, -2 ^ -24, 65504, 0.5 })
  end)

  it("in checked mode, and under fast maths", function()
    local terms = model.terms(random, "wide", 1500)
    for _, options in ipairs { { checked = true }, { math = "fast" } } do
      check(terms, "double", 2 ^ 60, zeros, options)
      raises(function() scatter({ 0 / 0 }, "double", 1, zeros, 0, options) end, "is NaN")
    end
  end)

  local terms = model.terms(random, "ordinary", 3000)
  local x, total = kpl.from_table("double", terms), model.sum(terms)

  it("for complex numbers, beside scatters into the inside of a grid, in a graph", function()
    local z, counts = kpl.view("complex128", {}), kpl.view("int", 2)
    local grid = kpl.offset_view("double", { { -1, 3 }, { -1, 3 } })
    local inner = kpl.scatter(grid:sub({ 0, 2 }, { 0, 2 }), { max = 1 })
    local args = { x = x, z = kpl.scatter(z, { max = 2 }), g = inner, c = kpl.scatter(counts) }
    kpl.graph(function()
      kpl.parallel_for(3000, args, "z() += kpl_complex(x(i), 2 * x(i)); g(1, 0) += x(i); g(0, 1)--; c(i % 2)++;")
    end):launch(2)
    local twice = model.sum(terms, "double", 2, total)
    same({ twice, 2 * twice, twice, -6000 }, { z:get().re, z:get().im, grid:get(1, 0), grid:get(0, 1) })
    assert.equal(2, kpl.parallel_reduce(kpl.mdrange(grid), { g = grid }, "acc += g(i, j) != 0;"))
    assert.view_equal(3000, counts)
  end)

  it("in teams that meet, beside an exact sum, as one launch for tools", function()
    local sum = kpl.view("double", {})
    local events = kpl.tools.record(function()
      same(total, kpl.parallel_reduce("deposit", kpl.team(30, 4), { x = x, s = kpl.scatter(sum, { max = 1 }) }, [[
        kpl_team_barrier();
        KPL_TEAM_FOR(k, 100 * league_rank, 100 * league_rank + 100) { s() += x(k), acc += x(k); }
      ]], kpl.exact_sum()))
    end, { "kernels" })
    same(total, sum:get())
    assert.equal(2, #events)
  end)

  it("in a scan's last run, into a small view and a large one", function()
    for _, cells in ipairs { 2, 70000 } do
      local sums = kpl.view("double", cells)
      kpl.parallel_scan(9000, { x = x, s = kpl.scatter(sums, { max = 1 }) }, [[
        if (final && i < 3000) s(1) += x(i);
        if (final) s(0) += acc == i;
        acc += 1;
      ]])
      same({ 9000, total }, sums:sub { 0, 2 }:to_table())
    end
  end)

  it("and has the same bits everywhere", function()
    local seeded = support.random(2)
    assert.equal("642bb7551dab1867", support.bits.digest(list(#model.kinds, function(k)
      local own = model.terms(seeded, model.kinds[k + 1], 5000)
      return { scatter(own, "double", largest(own), zeros, 0), scatter(own, "float", largest(own), zeros, 70000) }
    end)))
  end)
end)

describe("the mistakes of a scatter with max name their cause", function()
  it("when a term is too large, at that line, and the next launch works", function()
    local sums = kpl.view("rho", "double", 2)
    local line = debug.getinfo(1, "l").currentline
    local function deposit(bad)
      kpl.parallel_for(3000, { s = kpl.scatter(sums, { max = 2 }), bad = bad }, [[
        s(i % 2) += i == 77 ? bad : 2;
      ]])
      return sums:to_table()
    end
    raises(function() deposit(-2.5) end, "scatters_spec.lua:" .. line + 3, "in iteration (77)",
      "the term -2.5 is too large for the scatter into view 'rho', whose max is 2")
    assert.same({ 3000, 2998 }, sums:to_table())
    raises(function() deposit(2 + 2 ^ -51) end, "the term 2.0000000000000004 is too large")
    raises(function() deposit(math.huge) end, "the term inf is too large")
    raises(function() deposit(0 / 0) end, "a term for the scatter into view 'rho' is NaN")
    kpl.deep_copy(sums, 0)
    assert.same({ 3000, 2996 }, deposit(-2))
  end)

  it("when an index is bad", function()
    local args = { s = kpl.scatter(kpl.view("rho", "double", 2), { max = 1 }) }
    raises(function() kpl.parallel_for(9, args, "s(i * i) += 1;", { checked = true }) end, "index (", "view 'rho'")
  end)

  it("when kpl does not read the code", function()
    local args = { s = kpl.scatter(kpl.view("double", 1), { max = 1 }) }
    raises(function() kpl.parallel_for(5000, args, "#if __has_builtin(__builtin_trap) || 1\n s(0) += 1;\n#endif") end,
      "only in code that kpl reads")
  end)

  it("when the bound is no use", function()
    for _, max in ipairs { 0, -1, math.huge, 0 / 0 } do
      raises(function() kpl.scatter(kpl.view("double", 1), { max = max }) end, "max must be a positive, finite")
    end
    raises(function() kpl.scatter(kpl.view("int", 1), { max = 1 }) end, "exact already")
    raises(function() kpl.scatter(kpl.view("double", 1), { maximum = 1 }) end, "maximum")
  end)
end)
