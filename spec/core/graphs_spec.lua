-- CI: cuda hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

local function affine(to, from, a, b, space)
  local policy = kpl.range(0, to:size(), { space = space })
  kpl.parallel_for(policy, { to = to, from = from, a = a, b = b }, "to(i) = a * from(i) + b;")
end

describe("a graph", function()
  it("runs nothing while it is recorded, and then replays in order", function()
    local u, v = kpl.view("double", 1000), kpl.view("double", 1000)
    local graph = kpl.graph(function()
      affine(v, u, 1, 1)
      affine(u, v, 2, 0)
    end)
    assert.view_equal(0, v)
    graph:launch()
    assert.view_equal(2, u)
    graph:launch(0)
    graph:launch(3)
    assert.view_equal(30, u)
  end)

  it("captures scalars and bindings, and keeps its views alive", function()
    local sum, source = kpl.view("double", 100), kpl.view("double", 100)
    local graph = kpl.graph(function() affine(sum, source, 10, 5) end)
    kpl.deep_copy(source, 2)
    affine(sum, source, -1, -1)
    source:free()
    collectgarbage()
    kpl.deep_copy(kpl.view("double", 100), -1)
    graph:launch()
    assert.view_equal(25, sum)
  end)

  it("gives the bits of plain launches with reductions, scans, teams, copies, fills and random numbers", function()
    local function run(replay)
      local n, pool = support.size(50000, 9000), kpl.random_pool(9)
      local x, y, z = kpl.view("double", n), kpl.view("double", n), kpl.view("double", n)
      local total, log = kpl.view("double", {}), kpl.view("double", 4, { space = "pinned" })
      local function work()
        kpl.fill_random(x, pool)
        kpl.parallel_scan(n, { x = x, y = y, rng = pool }, [[
          acc += x(i) * kpl_rand_normal(rng);
          if (final) y(i) += acc;
        ]], { into = total })
        kpl.deep_copy(y:sub { 1, n }, y:sub { 0, n - 1 })
        kpl.deep_copy(z, y)
        kpl.deep_copy(z:sub { 0, n, 2 }, 0.25)
        kpl.parallel_reduce(kpl.team(10, 4), { z = z, total = total, s = kpl.scratch("double", 4, 1) }, [[
          s(team_rank) = total();
          KPL_TEAM_FOR(j, league_rank, kpl_size(z)) { acc += z(j) * s(team_rank); }
        ]], { into = log:sub(3) })
        kpl.deep_copy(log:sub { 0, 3 }, log:sub { 1, 4 })
      end
      if replay then
        kpl.graph(work):launch(3)
      else
        for _ = 1, 3 do work() end
      end
      return { log:to_table(), z[n - 1], pool:state() }
    end
    assert.same(run(false), run(true))
  end)

  it("shares a pool with plain launches and other graphs, and follows a restored state", function()
    local v, pool, plain = kpl.view("double", 10), kpl.random_pool(2), kpl.random_pool(2)
    local function fill() kpl.fill_random(v, pool) end
    local a, b, state = kpl.graph(fill), kpl.graph(fill), pool:state()
    local expected = list(5, function() kpl.fill_random(v, plain); return v:to_table() end)
    for n, graph in ipairs { a, false, b, a, a } do
      if graph then graph:launch() else fill() end
      assert.view_equal(expected[n], v)
    end
    pool:restore(state)
    b:launch(2)
    assert.view_equal(expected[2], v)
  end)

  it("is not disturbed by larger launches between its replays", function()
    local function count(n, into) return kpl.parallel_reduce(n, {}, "acc += 1;", { into = into }) end
    local result, large = kpl.view("double", {}), support.size(3e7, 1e5)
    local graph = kpl.graph(function() count(3000, result) end)
    assert.equal(large, count(large))
    graph:launch()
    assert.equal(3000, result:get())
  end)

  it("replays on the instance that it was recorded on, or holds nothing", function()
    local u, v, instance = kpl.view("double", 10), kpl.view("double", 10), kpl.space():new_instance()
    kpl.graph(function() affine(v, u, 1, 3, instance) end):launch(2)
    kpl.graph(function() end):launch(2)
    assert.view_equal(3, v)
  end)

  it("finishes the steps after a checked kernel before the host reads what they write", function()
    local v, seen = kpl.view("double", 10), kpl.view("double", 10, { space = "pinned" })
    kpl.graph(function()
      kpl.parallel_for(10, { v = v }, "v(i) += 1;", { checked = true })
      kpl.deep_copy(seen, v)
    end):launch()
    assert.equal(1, seen[9])
  end)

  it("takes no instance from a launch that it refused", function()
    local u, v = kpl.view("double", 10), kpl.view("double", 10)
    local elsewhere = kpl.range(0, 1, { space = kpl.space():new_instance() })
    kpl.graph(function()
      raises(function() kpl.parallel_for(elsewhere, { acc = 1 }, "") end, "acc")
      affine(v, u, 1, 3)
    end):launch()
    assert.view_equal(3, v)
  end)

  it("keeps no part of a launch whose result it cannot deliver", function()
    if not kpl.space():is_gpu() then return pending "a CPU reaches every view" end
    local runs, apart = kpl.view("int", {}), kpl.view("double", 4, { space = "host" }):sub { 0, 4, 2 }
    kpl.graph(function()
      raises(function()
        kpl.parallel_reduce(1, { runs = runs }, "runs()++;", kpl.array(kpl.sum "double", 2), { into = apart })
      end, "one instance")
    end):launch()
    assert.equal(0, runs:get())
  end)

  it("holds none of the work of a listener that runs while it is recorded", function()
    local count, passing = kpl.view("double", 1), kpl.view("double", 1)
    collectgarbage()
    local listener = kpl.tools.listen(function() affine(count, count, 1, 1) end, { "allocs" })
    local graph = kpl.graph(function() passing:free() end)
    listener:close()
    graph:launch(5)
    assert.equal(1, count[0])
  end)

  it("refuses, while recording, whatever would allocate, wait or hand Lua a value", function()
    local u, v, pool = kpl.view("double", 10), kpl.view("double", 10), kpl.random_pool(1)
    local earlier = kpl.graph(function() affine(v, u, 1, 1) end)
    for _, forbidden in ipairs {
      function() kpl.view("double", 1) end,
      function() kpl.resize(u, 2) end,
      function() kpl.from_table("double", { 1 }) end,
      function() v[0] = 1 end,
      function() return v[0] end,
      function() v:to_table() end,
      function() kpl.fence() end,
      function() kpl.space():fence() end,
      function() kpl.parallel_reduce(1, {}, "acc += 1;") end,
      function() kpl.parallel_scan(1, {}, "acc += 1;", { total = true }) end,
      function() kpl.graph(function() end) end,
      function() pool:restore(pool:state()) end,
    } do
      raises(function()
        kpl.graph(function()
          affine(v, u, 1, 7)
          forbidden()
        end)
      end, "graph")
    end
    assert.view_equal(0, v)
    raises(function() earlier:launch(-1) end, "-1")
    earlier:launch()
    assert.view_equal(1, v)
  end)

  it("passes on an error of the recording function, and the next launch runs at once", function()
    local u, v = kpl.view("double", 10), kpl.view("double", 10)
    raises(function() kpl.graph(function() affine(v, u, 1, 7); error "changed my mind" end) end, "changed my mind")
    affine(u, v, 1, 1)
    assert.view_equal(1, u)
  end)
end)
