-- CI: hip

local kpl = require "kpl"
local support = require "spec.support"
local list, raises, size = support.list, support.raises, support.size

local generators = { "philox", "xorshift64", "xorshift1024" }

--- The first two draws of each iteration.
local function draw(pool, lo, hi)
  local v = kpl.view("double", { hi - lo, 2 }, { begins = { lo, 0 } })
  kpl.parallel_for(kpl.range(lo, hi), { v = v, rng = pool }, [[
    for (int n = 0; n < 2; n++) v(i, n) = kpl_rand_double(rng);
  ]])
  return v:to_table()
end

local function assert_distinct(...)
  local seen = {}
  for _, rows in ipairs { ... } do
    for _, row in ipairs(rows) do
      for _, value in ipairs(row) do
        if seen[value] then error(value .. " was drawn twice", 2) end
        seen[value] = true
      end
    end
  end
end

describe("Philox4x32-10", function()
  it("matches the known-answer vectors that its authors published with Random123", function()
    local ones = 0xffffffff
    local counters = kpl.from_table("uint32", {
      { 0, 0, 0, 0 }, { ones, ones, ones, ones }, { 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344 },
    })
    local keys = kpl.from_table("uint32", { { 0, 0 }, { ones, ones }, { 0xa4093822, 0x299f31d0 } })
    kpl.parallel_for(3, { c = counters, key = keys }, "kpl_philox(&c(i, 0), key(i, 0), key(i, 1));")
    assert.view_equal({
      { 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 },
      { 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd },
      { 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1 },
    }, counters)
  end)
end)

for _, generator in ipairs(generators) do
  local function pool(seed) return kpl.random_pool(seed, { generator = generator }) end

  describe("a pool of " .. generator, function()
    it("gives every kind of draw its distribution", function()
      local kinds = { "double", "float", "int32", "int64", "uint32", "uint64", "below 3 * 2^61", "below 16", "normal" }
      local n, rounds, bins = size(20000, 600), 10, 16
      local counts = kpl.view("int", { #kinds, bins + 1 })
      local moments = kpl.parallel_reduce(n, { counts = counts, rng = pool(11) }, [[
        for (int round = 0; round < 10; round++) {
          double u[9];
          u[0] = kpl_rand_double(rng);
          u[1] = kpl_rand_float(rng);
          u[2] = kpl_rand_int32(rng) / 2147483648.0;
          u[3] = kpl_rand_int64(rng) / 9223372036854775808.0;
          u[4] = kpl_rand_uint32(rng) / 4294967296.0;
          u[5] = kpl_rand_uint64(rng) / 18446744073709551616.0;
          u[6] = kpl_rand_below(rng, (int64_t)3 << 61) / 6917529027641081856.0;
          u[7] = kpl_rand_below(rng, 16) / 16.0;
          double z = kpl_rand_normal(rng);
          u[8] = erfc(-z / sqrt(2)) / 2;
          for (int k = 0; k < 9; k++) kpl_atomic_add(&counts(k, u[k] >= 0 && u[k] < 1 ? (int)(16 * u[k]) : 16), 1);
          acc[0] += z * z - 1;
          acc[1] += (z * z * z * z - 3) / 7;
          acc[2] += 12 * (u[0] - 0.5) * (u[1] - 0.5);
        }
      ]], kpl.array(kpl.sum(), 3))

      local expected = n * rounds / bins
      for kind, row in ipairs(counts:to_table()) do
        local chi_squared = 0
        for bin = 1, bins do chi_squared = chi_squared + (row[bin] - expected) ^ 2 / expected end
        -- With 15 degrees of freedom, chance leaves these bounds once in 100,000 times.
        assert.near(27, chi_squared, 25.2, kinds[kind])
        assert.equal(0, row[bins + 1], kinds[kind])
      end
      for _, moment in ipairs(moments) do assert.near(0, moment / math.sqrt(n * rounds), 7) end
    end)

    it("repeats with its seed, and differs between seeds, launches and iterations", function()
      local first = pool(1)
      local early, late = draw(first, -5, 300), draw(first, -5, 300)
      assert.same(early, draw(pool(1), -5, 300))
      assert_distinct(early, late, draw(pool(2), -5, 300), draw(pool(1 + 2 ^ 32), -5, 300))
    end)

    it("draws by the index itself, so that the parts of a range make the whole", function()
      local whole = draw(pool(3), -5, 300)
      assert.same(list(100, function(i) return whole[i + 206] end), draw(pool(3), 200, 300))
    end)

    it("carries on from a saved state, even in another pool", function()
      local first, second = pool(4), kpl.random_pool(99)
      draw(first, -5, 5)
      local state = first:state()
      local expected = draw(first, -5, 5)
      first:restore(state)
      second:restore(state)
      assert.same({ expected, expected }, { draw(first, -5, 5), draw(second, -5, 5) })
    end)
  end)
end

describe("a pool", function()
  it("gives each point of an mdrange its own numbers, whatever the box and the layout", function()
    local function plane(lo, hi, layout)
      local v = kpl.view("double", { 20, 20 }, { layout = layout })
      kpl.parallel_for(kpl.mdrange(lo, hi), { v = v, rng = kpl.random_pool(8) }, "v(i, j) = kpl_rand_double(rng);")
      return v
    end
    local whole = plane({ 0, 0 }, { 20, 20 })
    assert_distinct(whole:to_table())
    assert.view_equal(whole:sub({ 3, 9 }, { 7, 20 }), plane({ 3, 7 }, { 9, 20 }, "left"):sub({ 3, 9 }, { 7, 20 }))
  end)

  it("refuses a state with any byte changed or cut off, and stays as it was", function()
    local pool = kpl.random_pool(123)
    local state = kpl.random_pool(456):state()
    for at = 1, #state do
      local changed = state:sub(1, at - 1) .. (state:sub(at, at) == "7" and "8" or "7") .. state:sub(at + 1)
      raises(function() pool:restore(changed) end, "state")
      raises(function() pool:restore(state:sub(1, at - 1)) end, "state")
    end
    assert.equal(kpl.random_pool(123):state(), pool:state())
  end)

  it("does not move on for a launch that is refused", function()
    local pool = kpl.random_pool(5)
    raises(function() kpl.parallel_for(1, { rng = pool, i = 1 }, "") end)
    raises(function() kpl.fill_random(kpl.view("double", 1), pool, 1, 1) end)
    assert.equal(kpl.random_pool(5):state(), pool:state())
  end)

  it("refuses an unknown generator or a seed that is not whole", function()
    raises(function() kpl.random_pool(1, { generator = "mersenne" }) end, "mersenne")
    raises(function() kpl.random_pool(0.5) end, "0.5")
  end)
end)

describe("fill_random", function()
  local function filled(type, shape, options, lo, hi)
    local v = kpl.view(type, shape, options)
    kpl.fill_random(v, kpl.random_pool(6), lo, hi)
    return v
  end

  local function extremes(v)
    local least, most, sum = math.huge, -math.huge, 0
    for _, value in ipairs(v:to_table()) do
      least, most, sum = math.min(least, value), math.max(most, value), sum + value
    end
    return least, most, sum / v:size()
  end

  it("covers [0, 1), an integer's whole range, or the range that it is given", function()
    for _, case in ipairs {
      { "double", 0, 1 }, { "float", 0, 1 }, { "int8", -128, 128 }, { "uint32", 0, 2 ^ 32 },
      { "double", -3, 5, true }, { "int8", -100, 128, true }, { "int64", -2 ^ 40, 2 ^ 41, true },
    } do
      local type, lo, hi, given = support.unpack(case)
      local least, most, mean = extremes(filled(type, 5001, nil, given and lo, given and hi))
      assert.is_true(least >= lo and most < hi, type)
      assert.is_true(most - least > 0.99 * (hi - lo), type)
      assert.near((lo + hi) / 2, mean, 0.025 * (hi - lo), type)
    end
  end)

  it("never rounds up to the end of a narrow range", function()
    assert.view_equal(1, filled("float", 1000, nil, 1, 1 + 2 ^ -23))
    assert.view_equal(7, filled("int64", 1000, nil, 7, 8))
  end)

  it("gives values that do not depend on the layout or the memory", function()
    local expected = filled("double", { 33, 7 })
    assert_distinct(expected:to_table())
    for _, options in ipairs { { layout = "left" }, { strides = { 20, 2 } }, { space = "host" } } do
      assert.view_equal(expected, filled("double", { 33, 7 }, options))
    end
  end)

  it("refuses a range that is empty or that the type cannot hold, and changes nothing", function()
    local v, whole, pool = kpl.view("double", 3), kpl.view("uint8", 3), kpl.random_pool(1)
    raises(function() kpl.fill_random(v, pool, 2, 1) end, "empty")
    raises(function() kpl.fill_random(whole, pool, 5, 5) end, "empty")
    raises(function() kpl.fill_random(v, pool, 0, math.huge) end)
    raises(function() kpl.fill_random(v, pool, 0, 0 / 0) end)
    raises(function() kpl.fill_random(whole, pool, 0, 257) end, "uint8")
    raises(function() kpl.fill_random(kpl.view(kpl.struct("pair", "int a, b;"), 1), pool) end, "pair")
    assert.view_equal(0, v)
    assert.view_equal(0, whole)
  end)
end)
