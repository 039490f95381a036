local kpl = require "kpl"
local support = require "spec.support"
local list, raises, size = support.list, support.raises, support.size
local huge = math.huge

local sizes = { 1, 2, 31, 32, 33, 255, 256, 257, 511, 513, 1000, 4097, 16383, 16385, size(300007, 20011) }

describe("a sum", function()
  local function sum(policy, x, options) return kpl.parallel_reduce(policy, { x = x }, "acc += x(i);", options) end

  it("equals plain Lua's at sizes around every lane and chunk boundary", function()
    local items = support.random(1):integers(sizes[#sizes], -1000, 1000)
    local x, prefixes = kpl.from_table("double", items), { [0] = 0 }
    for i, item in ipairs(items) do prefixes[i] = prefixes[i - 1] + item end
    for _, n in ipairs(sizes) do
      assert.equal(prefixes[n], sum(n, x))
      assert.equal(prefixes[n] - prefixes[1], sum(kpl.range(1, n, { schedule = "dynamic", chunk = 3 }), x))
    end
  end)

  it("runs its body once for each index, in increasing order within a partial result", function()
    local ordered = kpl.combine { last = kpl.max "int64", backwards = kpl.sum "int64", count = kpl.sum "int64" }
    for _, n in ipairs { 1, 1000, size(3000017, 70001) } do
      local visits = kpl.view("int8", n)
      local body = "visits(i) += 1; acc.count += visits(i); acc.backwards += i <= acc.last; acc.last = i;"
      for run = 1, 2 do
        local got = kpl.parallel_reduce(n, { visits = visits }, body, ordered)
        assert.same({ last = n - 1, backwards = 0, count = run * n }, got)
      end
    end
  end)

  it("of many floats does not stall as a plain loop would", function()
    local n = size(2 ^ 25, 2 ^ 15)
    assert.near(0.1, kpl.parallel_reduce(n, {}, "if (i < 0) return; acc += 0.1f;", kpl.sum "float") / n, 1e-6)
  end)

  it("covers an mdrange of any shape", function()
    for _, hi in ipairs { { 1, 1, 1 }, { 300, 1, 1 }, { 1, 2, 700 }, { 37, 41, 5 }, { 5, 3, 256 }, { 3, -1, 3 } } do
      local expected = 0
      for i = -2, hi[1] - 1 do
        for j = -1, hi[2] - 1 do
          for k = 0, hi[3] - 1 do expected = expected + (i * 1009 + j) * (k + 3) end
        end
      end
      local box = kpl.mdrange({ -2, -1, 0 }, hi)
      assert.equal(expected, kpl.parallel_reduce(box, {}, "acc += (i * 1009 + j) * (k + 3);"))
    end
  end)

  it("goes into a view, in any memory that the space reaches, and returns nothing", function()
    local x = kpl.from_table("double", { 1, 2, 4 })
    for _, memory in ipairs { "device", "pinned" } do
      local results = kpl.from_table("double", { 9, 9, 9 }, { space = memory })
      assert.is_nil((sum(3, x, { into = results:sub(1) })))
      sum(0, x, { into = results:sub(2) })
      assert.view_equal({ 9, 7, 0 }, results)
    end
  end)

  it("may go into a view that its body reads", function()
    local n = size(100000, 3000)
    local x = kpl.view("double", n)
    kpl.deep_copy(x, 1)
    sum(n, x, { into = x:sub(n - 1) })
    assert.equal(n, x[n - 1])
  end)

  it("refuses a view of another type or rank", function()
    local x = kpl.view("double", 3)
    raises(function() sum(3, x, { into = kpl.view("result", "float", {}) }) end, "result", "float")
    raises(function() sum(3, x, { into = kpl.view("result", "double", 2) }) end, "result")
  end)
end)

describe("the built-in reducers", function()
  local body = [[
    auto item = x(i);
    acc.sum += item;
    acc.prod *= i < 3 ? 2 : 1;
    acc.min = kpl_min(acc.min, item);
    acc.max = kpl_max(acc.max, item);
    acc.both.min = kpl_min(acc.both.min, item);
    acc.both.max = kpl_max(acc.both.max, item);
    if (item < acc.least.val) acc.least.val = item, acc.least.loc = i;
    if (item > acc.most.val) acc.most.val = item, acc.most.loc = i;
    acc.all = acc.all && item > 1;
    acc.any = acc.any || item > 99;
  ]]

  local function every(type)
    return kpl.combine {
      sum = kpl.sum(type), prod = kpl.prod(type), min = kpl.min(type), max = kpl.max(type), both = kpl.minmax(type),
      least = kpl.minloc(type), most = kpl.maxloc(type), all = kpl.land(), any = kpl.lor(),
    }
  end

  local function plain(items, n, lowest, highest, modulus)
    local least, most, sum = { val = highest, loc = -1 }, { val = lowest, loc = -1 }, 0
    for i = 0, n - 1 do
      local item = items[i + 1]
      sum = (sum + item) % modulus
      if item < least.val then least = { val = item, loc = i } end
      if item > most.val then most = { val = item, loc = i } end
    end
    return {
      sum = sum, prod = 2 ^ math.min(n, 3), min = least.val, max = most.val, both = { min = least.val, max = most.val },
      least = least, most = most, all = least.val > 1, any = most.val > 99,
    }
  end

  local infinite = { -huge, huge }
  local limits = { double = infinite, float = infinite, int32 = { -2 ^ 31, 2 ^ 31 - 1 }, uint8 = { 0, 255 } }
  for type, limit in pairs(limits) do
    it("agree with plain Lua on " .. type .. ": ties go to the lowest index, and no items give the identity", function()
      local items = support.random(2):integers(20011, 1, 100)
      local x = kpl.from_table(type, items)
      for _, n in ipairs { 0, 1, 33, 257, 4097, 20011 } do
        local expected = plain(items, n, limit[1], limit[2], type == "uint8" and 256 or 2 ^ 40)
        assert.same(expected, kpl.parallel_reduce(n, { x = x }, body, every(type)))
      end
    end)
  end

  it("ignore a NaN in min and max", function()
    local got = kpl.parallel_reduce(3, { x = kpl.from_table("double", { 0 / 0, 5, 0 / 0 }) }, body, every "double")
    assert.same({ 5, 5, { val = 5, loc = 1 } }, { got.min, got.max, got.least })
  end)

  it("join bits", function()
    local masks = kpl.combine { all = kpl.band "uint32", any = kpl.bor "int64" }
    local masking = "acc.all &= ~(1u << i / 300); acc.any |= (int64_t)1 << (40 + i / 300);"
    assert.same({ all = 2 ^ 32 - 16, any = 15 * 2 ^ 40 }, kpl.parallel_reduce(1000, {}, masking, masks))
    assert.same({ all = 2 ^ 32 - 1, any = 0 }, kpl.parallel_reduce(0, {}, masking, masks))
  end)

  it("work alone", function()
    assert.is_true(kpl.parallel_reduce(1000, {}, "acc = acc || i == 777;", kpl.lor()))
    local nearest = "double d = fabs(i - 500.5); if (d < acc.val) acc.val = d, acc.loc = i;"
    assert.same({ val = 0.5, loc = 500 }, kpl.parallel_reduce(kpl.range(-9, 1000), {}, nearest, kpl.minloc "double"))
  end)

  it("refuse what they cannot join", function()
    raises(function() kpl.band "double" end, "band", "double")
    raises(function() kpl.sum(kpl.struct("pair", "int a, b;")) end, "pair")
    raises(function() kpl.combine {} end)
    raises(function() kpl.combine { ["no name"] = kpl.sum() } end, "no name")
    raises(function() kpl.array(kpl.sum(), 0) end, "0")
  end)
end)

describe("an array of reducers", function()
  local function histogram(n, bins)
    local counts = list(bins, function() return 0 end)
    for i = 0, n - 1 do counts[i * i % bins + 1] = counts[i * i % bins + 1] + 0.5 end
    return counts
  end

  for _, bins in ipairs { 3, 100, 5000 } do
    it(("makes a histogram of %d bins, as a list or in a view"):format(bins), function()
      local args, body, reducer = { bins = kpl.int64(bins) }, "acc[i * i % bins] += 0.5;", kpl.array(kpl.sum(), bins)
      local result = kpl.view("double", bins, { strides = { 2 } })
      for _, n in ipairs { 0, 5, size(200003, 3001) } do
        assert.same(histogram(n, bins), kpl.parallel_reduce(n, args, body, reducer))
        kpl.parallel_reduce(n, args, body, reducer, { into = result })
        assert.view_equal(histogram(n, bins), result)
      end
      local short = kpl.view("short", "double", 2)
      raises(function() kpl.parallel_reduce(1, args, body, reducer, { into = short }) end, "short")
    end)
  end

  it("nests with combine, and its parts go into a table of views", function()
    local nested = kpl.combine {
      count = kpl.sum "int",
      tops = kpl.array(kpl.max "double", 2),
      cells = kpl.array(kpl.combine { span = kpl.minmax "int", odd = kpl.array(kpl.sum "int16", 2) }, 2),
    }
    local body = [[
      acc.count++;
      acc.tops[i % 2] = kpl_max(acc.tops[i % 2], i / 2.0);
      acc.cells[i / 500].span.min = kpl_min(acc.cells[i / 500].span.min, (int)i);
      acc.cells[i / 500].span.max = kpl_max(acc.cells[i / 500].span.max, (int)i);
      acc.cells[i / 500].odd[i % 2]++;
    ]]
    assert.same({
      count = 801,
      tops = { 400, 399.5 },
      cells = {
        { span = { min = 0, max = 499 }, odd = { 250, 250 } },
        { span = { min = 500, max = 800 }, odd = { 151, 150 } },
      },
    }, kpl.parallel_reduce(801, {}, body, nested))

    local parts = kpl.combine { count = kpl.sum "int", tops = kpl.array(kpl.max "double", 2) }
    local into = { count = kpl.view("int", {}), tops = kpl.view("double", 2) }
    local function run() kpl.parallel_reduce(9, {}, "acc.count++; acc.tops[i % 2] = i;", parts, { into = into }) end
    run()
    assert.same({ 9, { 8, 7 } }, { into.count:get(), into.tops:to_table() })
    into.bottoms = into.tops
    raises(run, "bottoms")
  end)
end)

describe("a reducer of the user's", function()
  it("joins numbers, with help from a library", function()
    local use = { kpl.library [[
      int64_t gcd(int64_t a, int64_t b) {
        for (auto rest = b; b; a = b, b = rest) rest = a % b;
        return a;
      }
    ]] }
    local gcd = kpl.reducer { type = "int64", init = "acc = 0;", join = "acc = gcd(acc, other);", use = use }
    local body = "acc = gcd(acc, i == 4321 ? 42 * 5 : 84 * (i + 1));"
    assert.equal(42, kpl.parallel_reduce(5000, {}, body, gcd, { use = use }))
  end)

  it("joins structs, small and wide", function()
    for _, width in ipairs { 3, 300 } do
      local box = kpl.struct("box", ("float lo[%d]; int8_t seen; double volume;"):format(width))
      local each = ("for (int d = 0; d < %d; d++) "):format(width)
      local bounds = kpl.reducer {
        type = box,
        init = "acc.seen = 0; acc.volume = 0;" .. each .. "acc.lo[d] = INFINITY;",
        join = "acc.seen |= other.seen; acc.volume += other.volume;"
          .. each .. "acc.lo[d] = fmin(acc.lo[d], other.lo[d]);",
      }
      local body = "acc.seen = 1; acc.volume += 2;" .. each .. "acc.lo[d] = fmin(acc.lo[d], d + abs(i - 7 * d));"
      local expected = { lo = list(width, function(d) return d end), seen = 1, volume = 5000 }
      assert.same(expected, kpl.parallel_reduce(2500, {}, body, bounds))
      local result = kpl.view(box, {})
      kpl.parallel_reduce(2500, {}, body, bounds, { into = result })
      assert.same(expected, result:get())
    end
  end)

  it("needs a type, an init and a join", function()
    raises(function() kpl.reducer { type = "int", init = "acc = 0;" } end, "join")
    raises(function() kpl.reducer { init = "acc = 0;", join = "acc += other;" } end, "type")
  end)
end)
