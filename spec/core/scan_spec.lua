-- CI: hip no-luajit

local kpl = require "kpl"
local support = require "spec.support"
local list, raises, size = support.list, support.raises, support.size

-- A tile is 256 times an odd number of items, which depends on the accumulator.
local sizes = { 0, 1, 2, 31, 32, 33, 63, 64, 65, 511, 512, 513 }
for odd = 1, 31, 2 do
  for _, n in ipairs { 256 * odd - 1, 256 * odd, 256 * odd + 1 } do sizes[#sizes + 1] = n end
  if not support.small then sizes[#sizes + 1] = 512 * odd + 1 end
end
-- Long enough that a tile looks back past more than a warp of others.
local longest = size(1000003, 300007)
sizes[#sizes + 1] = longest

--- Runs `scan(n, y)` at every size. It must leave the first n of `expected` in `y`, and touch nothing beyond them.
local function check_sizes(type, expected, identity, scan)
  local wanted = kpl.from_table(type, expected)
  for _, n in ipairs(sizes) do
    if n > #expected then break end
    local y = kpl.view(type, n + 1)
    assert.same(expected[n] or identity, scan(n, y), n .. " items")
    local wrong = kpl.parallel_reduce(n, { y = y, wanted = wanted }, "acc += y(i) != wanted(i);")
    assert.same({ 0, 0 }, { wrong, y[n] }, n .. " items")
  end
end

describe("a scan", function()
  local items, sums = support.random(3):integers(longest, -9, 9), {}
  for i, item in ipairs(items) do sums[i] = (sums[i - 1] or 0) + item end
  local inclusive = "acc += x(i); if (final) y(i) = acc;"

  for _, type in ipairs { "int32", "double" } do
    it("of " .. type .. " equals plain Lua's at sizes around every warp and tile boundary", function()
      local x = kpl.from_table(type, items)
      check_sizes(type, sums, 0, function(n, y)
        return kpl.parallel_scan(n, { x = x, y = y }, inclusive, kpl.sum(type), { total = true })
      end)
    end)
  end

  it("is exclusive and in place, over a range that starts anywhere", function()
    local n = 20000
    local x = kpl.from_table("double", list(n, function(i) return items[i + 1] end), { begins = { -77 } })
    local body = "double item = x(i); if (final) x(i) = acc; acc += item;"
    assert.is_nil((kpl.parallel_scan(kpl.range(x:bounds(0)), { x = x }, body)))
    assert.view_equal(list(n, function(i) return sums[i] or 0 end), x)
  end)

  it("runs once with final true, and drops what that run leaves in acc", function()
    local n = 20000
    local finals, y = kpl.view("int", n), kpl.view("double", n)
    local body = "acc += 1; if (!final) return; finals(i) += 1; y(i) = acc; acc = -5;"
    assert.equal(n, kpl.parallel_scan(kpl.mdrange(y), { finals = finals, y = y }, body, { total = true }))
    assert.view_equal(1, finals)
    assert.view_equal(list(n, function(i) return i + 1 end), y)
  end)

  it("puts its total into a view", function()
    local x, total = kpl.from_table("double", { 1, 2, 4 }), kpl.view("double", {})
    for n, expected in pairs { [3] = 7, [0] = 0 } do
      total:set(99)
      kpl.parallel_scan(n, { x = x, y = kpl.view("double", 3) }, inclusive, { into = total })
      assert.equal(expected, total:get())
    end
  end)

  it("is right many times in a row with no wait, on two instances at once", function()
    local n, x = 30000, kpl.from_table("double", items)
    local instances, results = { kpl.space():new_instance(), kpl.space():new_instance() }, {}
    for k = 1, 8 do results[k] = kpl.view("double", n) end
    for k, y in ipairs(results) do
      kpl.parallel_scan(kpl.range(k, n - 2000 * (k % 3), { space = instances[k % 2 + 1] }), { x = x, y = y }, inclusive)
    end
    for k, y in ipairs(results) do assert.equal(sums[n - 4000] - sums[k], y[n - 4001]) end
  end)

  it("keeps the order of a join that does not commute", function()
    -- Maps v -> (a v + b) mod p, applied one after another.
    local affine = kpl.reducer {
      type = kpl.struct("affine", "int64_t a, b;"),
      init = "acc.a = 1; acc.b = 0;",
      join = "acc.a = acc.a * other.a % 65521; acc.b = (acc.b * other.a + other.b) % 65521;",
    }
    local expected = {}
    for i = 1, longest do expected[i] = ((expected[i - 1] or 0) * (items[i] + 11) + i) % 65521 end
    local x = kpl.from_table("int32", items)
    check_sizes("int32", expected, 0, function(n, y)
      return kpl.parallel_scan(n, { x = x, y = y }, [[
        acc.a = acc.a * (x(i) + 11) % 65521;
        acc.b = (acc.b * (x(i) + 11) + i + 1) % 65521;
        if (final) y(i) = acc.b;
      ]], affine, { total = true }).b
    end)
  end)

  it("keeps that order for a one-byte accumulator too", function()
    local latest = kpl.reducer { type = "int8", init = "acc = 0;", join = "if (other) acc = other;" }
    local expected = {}
    for i = 0, 20000 do expected[i + 1] = i % 1013 == 5 and i % 100 + 1 or expected[i] or 0 end
    check_sizes("int32", expected, 0, function(n, y)
      local body = "if (i % 1013 == 5) acc = i % 100 + 1; if (final) y(i) = acc;"
      return kpl.parallel_scan(n, { y = y }, body, latest, { total = true })
    end)
  end)

  for _, bins in ipairs { 3, 40, 600 } do
    it(("ranks items within %d bins, with a nested reducer"):format(bins), function()
      local n, counts, top = 3001, list(bins, function() return 0 end), { val = -math.huge }
      local expected = list(n, function(i)
        local bin = i * i % bins + 1
        counts[bin] = counts[bin] + 1
        if bin > top.val then top = { val = bin, loc = i } end
        return counts[bin] + top.loc * n
      end)
      local y = kpl.view("int32", n)
      local reducer = kpl.combine { counts = kpl.array(kpl.sum "int", bins), top = kpl.maxloc "float" }
      local total = kpl.parallel_scan(n, { y = y, bins = kpl.int64(bins) }, [[
        int bin = i * i % bins;
        acc.counts[bin]++;
        if (bin + 1 > acc.top.val) acc.top.val = bin + 1, acc.top.loc = i;
        if (final) y(i) = acc.counts[bin] + acc.top.loc * kpl_size(y);
      ]], reducer, { total = true })
      assert.same({ counts = counts, top = top }, total)
      assert.view_equal(expected, y)
    end)
  end

  it("draws the same random numbers in every run of its body", function()
    local n = 9000
    local drawn, y = kpl.view("int32", n), kpl.view("int32", n)
    kpl.parallel_scan(n, { drawn = drawn, y = y, rng = kpl.random_pool(5) }, [[
      int item = kpl_rand_below(rng, 100);
      acc += item;
      if (final) drawn(i) = item, y(i) = acc;
    ]], kpl.sum "int32")
    local sum, draws = 0, drawn:to_table()
    assert.view_equal(list(n, function(i) sum = sum + draws[i + 1]; return sum end), y)
    assert.near(49.5, sum / n, 1.5)
  end)

  it("refuses a team policy", function() raises(function() kpl.parallel_scan(kpl.team(2), {}, "") end, "scan") end)
end)
