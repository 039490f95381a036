-- What the optimiser does to graphs as users write them. random_graphs_spec.lua looks for wrong bits.
-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises, shell = support.raises, support.shell

local function says(graph, ...)
  local words = graph:explain()
  for _, wanted in ipairs { ... } do assert(words:find(wanted, 1, true), ("no %q in:\n%s"):format(wanted, words)) end
end

local function noise(label, shape)
  local view = kpl.view(label, "double", shape)
  kpl.fill_random(view, kpl.random_pool(#label))
  return view
end

--- `make` returns a step, the views to compare, and those to discard. Returns the optimised graph.
local function agrees(make, times)
  local step, expected = make()
  for _ = 1, times do step() end
  local recorded, found, discard = make()
  local graph = kpl.graph(recorded, { optimize = true, discard = discard })
  graph:launch(times)
  for n, view in ipairs(expected) do assert.view_equal(view, found[n]) end
  return graph
end

local function scale(to, from)
  kpl.parallel_for("scale", to:size(), { to = to, from = from }, "to(i) = from(i) / 3;")
end

describe("an optimised graph", function()
  local n = 2001

  it("fuses a chain, a copy and a fill up to a reduction, whose bits stay", function()
    says(agrees(function()
      local x, a, b, total = noise("x", n), noise("aa", n), noise("bbb", n), kpl.view("double", {})
      return function()
        kpl.deep_copy(b, 0.5)
        scale(a, x)
        kpl.parallel_for("mix", n, { a = a, b = b }, "if (a(i) < 0.1) return; b(i) += a(i);")
        kpl.deep_copy(x, b)
        kpl.parallel_reduce("dot", n, { a = a, b = b }, "acc += a(i) * b(i);", { into = total })
      end, { x, total }, { a, b }
    end, 40), "5 launches fused", "'dot' is its closing reduction", "bbb is not stored")
  end)

  it("recomputes a cheap launch for the stencil that reads it", function()
    says(agrees(function()
      local x, flux, y = noise("x", n), noise("flux", n), noise("yy", n)
      return function()
        scale(flux, x)
        kpl.parallel_for("divergence", kpl.range(1, n), { y = y, f = flux }, "y(i) += f(i) - f(i - 1);")
      end, { y }, { flux }
    end, 40), "'scale' is recomputed")
  end)

  it("runs the loops over a grid's edges side by side", function()
    says(agrees(function()
      local u = noise("u", { 40, 50 })
      return function()
        kpl.parallel_for("west", kpl.range(1, 49), { u = u }, "u(0, i) += u(1, i);")
        kpl.parallel_for("north", kpl.range(1, 39), { u = u, n = kpl.int64(50) }, "u(i, n - 1) += u(i, n - 2);")
      end, { u }
    end, 40), "2 launches side by side")
  end)

  it("says what keeps launches apart", function()
    local x, y = noise("x", n), noise("yy", n)
    local function after_scale(policy, args, body, options)
      return kpl.graph(function()
        scale(y, x)
        kpl.parallel_for("next", policy, args, body, options)
      end)
    end
    says(after_scale(n - 1, { x = x, y = y }, "x(i) = y(i + 1);"), "waits for 'scale': they meet in")
    says(after_scale(n - 1, { z = y:sub { 1, n } }, "z(i) += 1;"), "z overlaps another view")
    says(after_scale(n, { y = y }, 'if (y(i) > 9) printf("large");'), "it prints")
    says(after_scale(n, { y = y }, "y(i) *= 2;", { math = "fast" }), "its maths is not strict")
    says(kpl.graph(function() scale(y, x) end, { optimize = false }), "as it was recorded")
    says(kpl.graph(function() end), "no work")
  end)

  it("blocks time steps on a grid that outgrows the caches, and leaves both buffers right", function()
    if support.small and kpl.space():is_gpu() then return pending "a simulated GPU is too slow for such a grid" end
    local side = kpl.space():is_gpu() and 2051 or 1203
    local graph = agrees(function()
      local u, v = noise("u", { side, side }), noise("vv", { side, side })
      local function relax(to, from)
        kpl.parallel_for("relax", kpl.mdrange({ 1, 1 }, { side - 1, side - 1 }), { to = to, u = from },
          "to(i, j) = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));")
        kpl.parallel_for("wall", kpl.range(1, side - 1), { u = to }, "u(0, i) = u(1, i);")
      end
      return function()
        relax(v, u)
        relax(u, v)
      end, { u, v }
    end, 2 * 64 + 7)
    if kpl.space():is_gpu() or kpl.space():concurrency() <= 4 then says(graph, "blocked", "'wall' is a boundary") end
  end)

  it("fuses a maximum over fewer items than the launch before it, but not a sum, whose order would change", function()
    local function after_scale(body, reducer)
      return agrees(function()
        local x, y, total = noise("x", n), noise("yy", n), kpl.view("double", {})
        return function()
          scale(y, x)
          kpl.parallel_reduce("total", kpl.range(3, n), { y = y }, body, reducer, { into = total })
        end, { y, total }
      end, 40)
    end
    says(after_scale("acc = kpl_max(acc, y(i));", kpl.max "double"), "'total' is its closing reduction")
    says(after_scale("acc += y(i);", kpl.sum "double"), "the reduction has a smaller range")
  end)

  it("runs a step on a small grid in bands or in flat tiles, with a wall that reads the far side", function()
    local graph = agrees(function()
      local u, flux, v = noise("u", { 70, 61 }), noise("flux", { 70, 61 }), noise("vv", { 70, 61 })
      local args = { u = u, f = flux, v = v }
      return function()
        kpl.parallel_for("wrap", 61, args, "u(0, i) = u(68, i);")
        kpl.parallel_for("flux", kpl.mdrange({ 0, 0 }, { 69, 60 }), args, "f(i, j) = u(i + 1, j) - u(i, j + 1);")
        kpl.parallel_for("mean", kpl.mdrange({ 1, 1 }, { 69, 60 }), args, "v(i, j) = f(i - 1, j) + f(i, j - 1);")
        kpl.parallel_for("update", kpl.mdrange({ 2, 2 }, { 68, 59 }), args, "u(i, j) = v(i + 1, j) / 9 + 1;")
      end, { u }, { flux, v }
    end, support.size(150, 5))
    if kpl.space():is_gpu() then says(graph, "flat tiles") end
    if not kpl.space():is_gpu() and kpl.space():concurrency() > 1 then says(graph, "in bands") end
    assert.no.matches("view '[fv][^\n]* copied back", graph:explain())
  end)

  it("times a blocked route in its second call, however many trials the recorded launches need", function()
    if kpl.space():concurrency() == 1 then return pending "one thread has no bands" end
    local u, v = noise("u", { 60, 60 }), noise("vv", { 60, 60 })
    local graph = kpl.graph(function()
      for _, args in ipairs { { to = v, u = u }, { to = u, u = v } } do
        kpl.parallel_for(kpl.mdrange({ 1, 1 }, { 59, 59 }), args, "to(i, j) = (u(i - 1, j) + u(i, j + 1)) / 2;")
      end
    end, { optimize = true })
    for _ = 1, 2 do graph:launch(20) end
    assert.matches("20 replays.*In a trial", graph:explain())
  end)

  it("raises the events of a plain graph", function()
    local x, y = noise("x", n), noise("yy", n)
    local function events(optimize)
      local graph = kpl.graph(function()
        scale(y, x)
        kpl.parallel_for("events", n, { x = x, y = y }, "x(i) = y(i) + 0.0625;")
      end, { optimize = optimize })
      local heard = kpl.tools.record(function() graph:launch(50) end)
      return support.list(#heard, function(at) return { heard[at + 1].kind, heard[at + 1].name } end)
    end
    assert.same(events(false), events(true))
  end)

  it("compiles nothing for a short run, and takes what is cached", function()
    local cache, sources = support.files.temporary(), support.files.temporary()
    local function explain(options, times)
      return shell.output(shell.script(([[
        local kpl = require "kpl"
        local x, y = kpl.view("double", 10), kpl.view("double", 10)
        local graph = kpl.graph(function()
          kpl.parallel_for("one", 10, { x = x, y = y }, "y(i) = x(i) + 1;")
          kpl.parallel_for("two", 10, { x = x, y = y }, "x(i) = y(i);")
        end, %s)
        graph:launch(%d)
        assert(x:get(3) == %d)
        print(graph:explain())]]):format(options, times, times),
        { env = { KPL_CACHE_DIR = cache, KPL_DUMP_SOURCE = sources } }))
    end
    assert.matches("will be used once", explain("{}", 3000))
    assert.same({}, support.files.list(sources, "more"))
    assert.matches("In a trial", explain("{ optimize = true }", 40))
    assert.is_true(#support.files.list(sources, "more") > 0)
    assert.matches("In a trial", explain("{}", 3000))
  end)
end)

describe("a graph's options", function()
  local x, t = noise("x", 10), noise("temporary", 10)

  it("refuse to discard a view whose old values are read, and the next graph works", function()
    for _, optimize in ipairs { true, false } do
      local options = { discard = { t }, optimize = optimize }
      raises(function() kpl.graph(function() scale(x, t) end, options) end,
        "cannot discard view 'temporary'", "'scale'")
      raises(function()
        kpl.graph(function()
          scale(t:sub { 0, 10 }, t)
        end, options)
      end, "cannot discard")
      raises(function()
        kpl.graph(function()
          kpl.parallel_for("part", 9, { t = t }, "t(i) = 1;")
          scale(x, t)
        end, options)
      end, "cannot discard")
    end
    kpl.graph(function() kpl.deep_copy(x, 2) end):launch()
    assert.view_equal(2, x)
  end)

  it("refuse what they do not take", function()
    local function record(options) return function() kpl.graph(function() end, options) end end
    raises(record { optimise = true }, "optimise", "optimize")
    raises(record { optimize = "yes" }, "optimize", "boolean")
    raises(record { discard = t }, "discard")
    raises(record { discard = { t, 1 } }, "discard", "view")
  end)
end)

describe("a graph that needs a second copy of a view", function()
  --- Six steps between two views of 80 kB.
  local function run(limit, afterwards)
    return shell.output(shell.script(([[
      local kpl = require "kpl"
      kpl.configure { memory_limit = %q }
      local u, v = kpl.view("u", "double", { 100, 100 }), kpl.view("v", "double", { 100, 100 })
      local function relax(to, from)
        kpl.parallel_for(kpl.mdrange({ 1, 0 }, { 100, 100 }), { to = to, u = from }, "to(i, j) = u(i - 1, j) + 1;")
      end
      local graph = kpl.graph(function() relax(v, u); relax(u, v) end)
      graph:launch(3)
      %s
      graph:launch(3)
      assert(u:get(50, 50) == 12 and v:get(50, 50) == 11)
      print(graph:explain())]]):format(limit, afterwards or ""), { env = { KPL_TEST_GRAPHS = "1" } }))
  end

  it("runs without one, and gives one up to a new view", function()
    if not kpl.space():is_gpu() then return pending "a CPU blocks in place" end
    assert.matches("2 times: 3 launches blocked[^\n]*\n[^\n]*flat tiles\n%s*$", run "320K")
    assert.matches("no memory for a second copy", run "200K")
    assert.matches("other views needed its memory", run("320K", 'local w = kpl.view("double", 20000)'))
  end)
end)
