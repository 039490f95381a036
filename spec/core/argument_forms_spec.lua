-- Unused names, searched tables, records, lists, and what libraries bring.
-- CI: hip sanitizers
local kpl = require "kpl"
local support = require "spec.support"
local compiles, list, raises = support.compiles, support.list, support.raises

local function sum(args, body, options) return kpl.parallel_reduce(4, args, body, options) end
local function ramp(first, n) return kpl.from_table("double", list(n or 4, function(i) return first + i end)) end

describe("a name that the body never reaches", function()
  it("may hold anything, and counts towards no limit", function()
    local args = { x = ramp(1), text = "words", print = print, freed = ramp(0), nested = { { 1 }, { 2 } } }
    args.freed:free()
    for n = 1, 500 do args["unused" .. n] = n % 2 == 0 and n or ramp(0, 1) end
    assert.equal(10, sum(args, "acc += x(i); // unused1\n{ double text = 0; acc += text; }"))
  end)

  it("causes no recompile", function()
    assert.equal(1, compiles(function()
      for _, other in ipairs { 1, ramp(0), kpl.const(3), kpl.view("int", { 2, 2 }) } do
        assert.equal(8, sum({ a = 2, other = other }, "acc += a; // once"))
      end
    end))
  end)

  it("still counts the launch if it is a pool of args itself, but not of a searched table", function()
    local used, own, searched = kpl.random_pool(3), kpl.random_pool(3), kpl.random_pool(3)
    kpl.parallel_for(1, { pool = used }, "(void)kpl_rand_double(pool);")
    kpl.parallel_for(1, { { other = searched }, pool = own }, "")
    assert.equal(used:state(), own:state())
    assert.equal(kpl.random_pool(3):state(), searched:state())
  end)
end)

describe("a name is looked for", function()
  local body = "acc += a + 10 * b + 100 * c;"

  it("in args, then in its list part in order, then through __index", function()
    local args = setmetatable({ { a = 9, b = 2 }, { b = 9, i = "any", ["two words"] = 1 }, a = 1 }, {
      __index = { a = 9, b = 9, c = 3 },
    })
    assert.equal(4 * 321, sum(args, body))
    local object = setmetatable({ a = 1 }, { __index = function(_, name) return ({ b = 2, c = 3 })[name] end })
    assert.equal(4 * 321, sum({ object }, body))
  end)

  it("at every launch", function()
    local state = { a = 1, b = 0, c = 0 }
    local args = { state }
    assert.equal(4, sum(args, body))
    state.a, args.c = 2, 1
    assert.equal(408, sum(args, body))
  end)

  it("and the nearest one is offered if it is missing", function()
    raises(function() sum({ { density = 1 } }, "acc += densty;") end, "'densty' is not among", "mean 'density'")
    raises(function() sum({ gas = { gamma = 1 } }, "acc += gas.gama;") end, "'gas.gama'", "mean 'gas.gamma'")
  end)

  it("only in tables, and must hold what a kernel can take", function()
    raises(function() sum({ ramp(0) }, "acc += 1;") end, "entry 1", "a table to search")
    raises(function() sum({ { a = "1", b = 0, c = 0 } }, body) end, "argument 'a' must be")
  end)
end)

describe("code that kpl does not parse", function()
  local function unparsed(code) return { use = { kpl.library("#ifdef __cplusplus\n#endif\n" .. code) } } end

  it("keeps its own locals, parameters and calls, whatever a searched table holds", function()
    local pool = kpl.random_pool(1)
    local state = { p = { a = 100 }, t = { 5 }, floor = 1e-9, rng = pool, scale = 2 }
    for n = 1, 200 do state["unused" .. n] = n end
    local options = unparsed "#define SCALED(v) (scale * (v))\ndouble half(double rng) { return rng / 2; }"
    local body = "struct { double a; } p = {3}; double t = 1; acc += p.a + t + floor(2.5) + SCALED(half(4));"
    assert.equal(4 * 10, sum({ state }, body, options))
    assert.equal(kpl.random_pool(1):state(), pool:state())
  end)

  it("may define names that are standard on some target", function()
    assert.equal(4 * 8, sum({}, "double a = 3; acc += norm(2) + *rsqrt(&a) + max + __popc(3) - min;", unparsed [[
      static inline double
      norm(double x) { return x; }
      double *rsqrt(double *x) { return x; }
      enum { min, max };
    ]]))
  end)
end)

describe("a record", function()
  it("nests, holds views and lists, and can be hidden by a local", function()
    local p = { x = ramp(1), gas = { gamma = 0.5, w = { 1, 3 } }, name = "ignored" }
    assert.equal(5 + 12 + 16 + 28, sum({ p = p }, [[
      acc += p.x(i) * p.gas.gamma + p.gas.w[1] + kpl_size(p.x);
      { struct { double x; } p = {7}; acc += p.x; }
    ]]))
  end)

  it("cannot be used whole", function()
    raises(function() sum({ gas = { gamma = 1 } }, "acc += gas;") end, "'gas' is a record", "fields")
  end)
end)

describe("a list of numbers", function()
  local body = "for (int k = 0; k < kpl_len(w); k++) acc += w[k] * k;"

  it("is an array of double, whose values change with no recompile", function()
    assert.equal(4 * 6.5, sum({ w = { 9, 0.5, 3 } }, body))
    assert.equal(0, compiles(function() assert.equal(4 * 5, sum({ w = { 0, 1, 2 } }, body)) end))
  end)

  it("is read-only, and checked", function()
    raises(function() kpl.parallel_for(1, { w = { 1 } }, "w[0] = 2;") end, "'w' is read-only")
    raises(function() sum({ w = { 1, 2 } }, "acc += w[i];", { checked = true }) end, "w", "2")
    raises(function() sum({ w = { [0] = 1, 2 } }, body) end, "'w' must be numbered from 1")
    raises(function() sum({ w = { 1, "2" } }, body) end, "argument 'w'", "list of numbers")
  end)
end)

describe("a list of views", function()
  local body = "for (int k = 0; k < kpl_len(f); k++) f[k](i) += k + kpl_size(f[k]);"

  it("has a length that is known only at run time", function()
    for _, length in ipairs { 1, 3, 300 } do
      local f = list(length, function(k) return ramp(k) end)
      kpl.parallel_for(4, { f = f }, body)
      for k, view in ipairs(f) do assert.view_equal(list(4, function(i) return 2 * (k - 1) + i + 4 end), view) end
    end
  end)

  it("is held by a graph as it was recorded", function()
    local u, v = ramp(0), ramp(0)
    local f = { u, v }
    local graph = kpl.graph(function() kpl.parallel_for(4, { f = f }, body) end)
    f[2] = u
    kpl.parallel_for(4, { f = { ramp(0) } }, body)
    graph:launch(2)
    assert.view_equal({ 8, 9, 10, 11 }, u)
    assert.view_equal({ 10, 11, 12, 13 }, v)
  end)

  it("may overlap other arguments, and goes where a view's name does", function()
    local u = ramp(0)
    assert.equal(4 * 7 + 4 * 10, sum({ f = { u, ramp(1) }, u = u }, [[
      u(i) = 1; f[0](i) = 7;
      acc += u(i) + kpl_reduce(kpl_ref(f[1]));
    ]]))
  end)

  it("is of one type and rank, and is checked", function()
    raises(function() kpl.parallel_for(4, { f = { ramp(0), kpl.view("int", 4) } }, body) end, "'f'", "int", "double")
    raises(function() kpl.parallel_for(4, { f = { ramp(0), 1 } }, body) end, "argument 'f'")
    raises(function() sum({ f = { ramp(0) } }, "acc += f[i](0);", { checked = true }) end, "f", "1")
    raises(function() sum({ f = { ramp(0) } }, "acc += f(i);") end, "write f[k](i)")
  end)
end)

describe("an algorithm's expression", function()
  it("takes the same forms", function()
    local state = { limits = { low = 1 }, w = { 2 }, f = { ramp(5) }, x = "unused" }
    assert.equal(2, kpl.algo.count_if(ramp(0), "x >= limits.low * w[0] && f[0](0) == 5", { state }))
  end)
end)

describe("a library", function()
  it("brings its structs and its constants", function()
    local pair = kpl.struct("pair", "double a, b;")
    local inner = kpl.library("pair halves(double x) { pair p = {x * HALF, M / 2 * (C * C == 9e16)}; return p; }", {
      use = { pair },
      define = { M = 5, HALF = 0.5, C = 3e8 },
    })
    local outer = kpl.library("static const int table[M] = {1};", { use = { inner } })
    assert.equal(3 + 8 + 20, sum({}, "pair p = halves(i); acc += p.a + p.b + sizeof table / 4;", { use = { outer } }))
  end)

  it("refuses a constant that is no number, or has no valid name", function()
    raises(function() kpl.library("", { define = { M = {} } }) end, "M")
    raises(function() kpl.library("", { define = { ["two words"] = 1 } }) end, "two words")
  end)
end)
