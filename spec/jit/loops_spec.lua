-- Bodies at the edges of the passes over loops. random_bodies_spec.lua compares the passes with the plain path.
-- CI: cuda no-luajit
local kpl = require "kpl"
local support = require "spec.support"

local fact, source = support.generated()
local on_gpu = kpl.space():name():find "^cuda" or kpl.space():name():find "^hip"

local function filled(shape, value)
  local view = kpl.view("double", shape)
  kpl.deep_copy(view, value)
  return view
end

describe("interleaved items", function()
  it("see their own stores through an index that is known only at run time", function()
    local y, z, w = filled({ 256, 2 }, 0), filled(256, 0), filled({ 256, 4 }, 2)
    kpl.parallel_for(256, { y = y, z = z, p = kpl.int64(0) }, "y(i, 0) = i + 1; z(i) = y(i, p); y(i, 1) = i + 2;")
    kpl.parallel_for(256, { w = w, p = kpl.int64(0) }, "for (int k = 0; k < 4; k++) w(i, k) /= w(i, p);")
    assert.same({ 6, 2 }, { z[5], w:get(5, 1) })
  end)

  it("keep their order on one thread if each needs the last", function()
    local x = kpl.view("double", 100, { space = "serial" })
    kpl.parallel_for(kpl.range(1, 100, { space = "serial" }), { x = x, n = kpl.int32(40) },
      "double sum = 0; for (int j = 0; j < n; j++) sum += 0.25; x(i) = x(i - 1) + sum;")
    assert.equal(990, x[99])
  end)
end)

describe("a short loop", function()
  it("is unrolled, unless it calls what is heavy", function()
    local args = { y = filled(4, 0), pool = kpl.random_pool(1) }
    kpl.parallel_for("light", 4, args, "for (int k = 0; k < 9; k++) y(i) += fabs(k - 4.0);")
    assert.equal(20, args.y[3])
    kpl.parallel_for("heavy", 4, args, "for (int k = 0; k < 9; k++) y(i) += kpl_rand_double(pool);")
    assert.matches('unroll 9"', source "light")
    assert.does_not.match('unroll 9"', source "heavy")
  end)

  it("of a team runs each turn once, however large its bounds, and has a counter like any other", function()
    local turns = kpl.view("int", 2)
    kpl.parallel_for(kpl.team(1, 32), { turns = turns }, [[
      KPL_TEAM_FOR(j, 2147483640, 2147483647) { kpl_atomic_add(&turns(0), 1); }
      KPL_TEAM_FOR(j, 0, 10) { __typeof__(j) k = j; k++; kpl_atomic_add(&turns(1), k); }
    ]])
    assert.same({ 7, 55 }, { turns[0], turns[1] })
  end)
end)

describe("a histogram in an array reducer", function()
  local bins = kpl.array(kpl.sum "int64", 100)

  it("is shared among a GPU's threads", function()
    local counts = kpl.parallel_reduce("shared_bins", 30000, {}, "acc[i % 100] += (i & 1) << 33;", bins)
    assert.same({ 0, 300 * 2 ^ 33 }, { counts[1], counts[2] })
    assert.equal(on_gpu and 8 or 0, fact("shared_bins", "BIN_BYTES"))
  end)

  it("may add inside an expression", function()
    assert.equal(200, kpl.parallel_reduce(30000, {}, "i % 3 ? acc[i % 100]++ : 0;", bins)[1])
  end)
end)

describe("a view that a GPU's loop only reads", function()
  it("is declared aligned, unless the loop stores, and then needs no prefetch", function()
    local args = { a = filled({ 64, 64 }, 1), b = filled({ 64, 64 }, 0) }
    local loop = "double sum = 0; for (int j = 0; j < kpl_extent(a, 1); j++) "
    kpl.parallel_for("only_loads", 64, args, loop .. "sum += a(i, j); b(i, 0) = sum;")
    kpl.parallel_for("stores_too", 64, args, loop .. "b(i, j) = sum += a(i, j);")
    assert.equal(64, args.b:get(5, 63))
    assert.equal(not not on_gpu, source("only_loads"):find "assume_aligned%(kpl_p0" ~= nil)
    assert.is_nil(source("stores_too"):find "assume_aligned%(kpl_p0")
    assert.is_nil(source("stores_too"):find "kpl_ahead%d")
  end)
end)

describe("a tile of scratch", function()
  it("has the shape of each launch", function()
    local out = kpl.view("int", 2)
    for _, shape in ipairs { { 3, 5 }, { 5, 3 }, { 2, 300 } } do
      kpl.parallel_for(kpl.team(1), { out = out, tile = kpl.scratch("int", shape) }, [[
        KPL_SINGLE { out(0) = kpl_size(tile), out(1) = &tile(1, 0) - &tile(0, 0); }
      ]])
      assert.same({ shape[1] * shape[2], shape[2] }, { out[0], out[1] })
    end
  end)
end)
