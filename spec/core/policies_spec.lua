-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises, size = support.list, support.raises, support.size

describe("a range", function()
  local function visit(policy, v) kpl.parallel_for(policy, { v = v }, "v(i) += 1;") end

  it("visits each index once, and no other", function()
    for _, n in ipairs { 1, 2, 31, 33, 255, 256, 257, 1025, size(100003, 5003) } do
      local v = kpl.offset_view("int", { { -6, n - 5 } })
      visit(kpl.range(-5, n - 5), v)
      assert.view_equal(list(n + 2, function(i) return (i == 0 or i == n + 1) and 0 or 1 end), v)
    end
  end)

  it("does the same under any hints", function()
    local v = kpl.offset_view("int", { { -5, 4999 } })
    local hints = { { schedule = "static", chunk = 1 }, { schedule = "dynamic" }, { schedule = "dynamic", chunk = 7 } }
    for _, hint in ipairs(hints) do visit(kpl.range(-5, 5000, hint), v) end
    assert.view_equal(#hints, v)
  end)

  it("runs nothing when it is empty", function()
    local v = kpl.view("int", 4)
    visit(0, v)
    visit(kpl.range(2, 2), v)
    assert.view_equal(0, v)
  end)

  it("has 64-bit indices", function()
    local v = kpl.view("int", 300, { begins = { 2 ^ 40 } })
    visit(kpl.range(v:bounds(0)), v)
    assert.view_equal(1, v)
  end)

  it("reaches elements beyond 2^32", function()
    if support.small then return pending "the view would take 4 GiB" end
    local v = kpl.view("int8", 2 ^ 32 + 10, { init = false })
    v[2], v[2 ^ 32 + 2] = 0, 0
    visit(kpl.range(2 ^ 32 + 2, 2 ^ 32 + 3), v)
    assert.same({ 0, 1 }, { v[2], v[2 ^ 32 + 2] })
    v:free()
  end)

  it("is refused with wrong bounds or options", function()
    raises(function() kpl.range(5, 3) end, "5", "3")
    raises(function() kpl.parallel_for(-1, {}, "") end, "-1")
    raises(function() kpl.parallel_for(2.5, {}, "") end, "2.5")
    raises(function() kpl.range(0, 3, { schedule = "guided" }) end, "guided")
    raises(function() kpl.range(0, 3, { chunk = -1 }) end, "chunk")
    raises(function() kpl.range(0, 3, { tile = { 2 } }) end, "tile")
  end)
end)

describe("a policy's bounds", function()
  it("are the ends that a range or an mdrange was given", function()
    assert.same({ -2, 5 }, { kpl.range(-2, 5):bounds(0) })
    assert.same({ 9, -1 }, { kpl.range(9, -1, { step = -2 }):bounds(0) })
    assert.same({ 2, 6 }, { kpl.mdrange({ 0, 2 }, { 8, 6 }):bounds(1) })
  end)

  it("are refused for a dimension that it lacks, a team and a list", function()
    raises(function() kpl.range(0, 1):bounds(1) end, "policy:bounds", "no dimension 1")
    raises(function() kpl.range(0, 1):bounds() end, "the dimension")
    raises(function() kpl.team(2):bounds(0) end, "team")
    raises(function() kpl.range(kpl.list("int", 1)):bounds(0) end, "list")
  end)
end)

describe("an mdrange", function()
  local function cube(lo, hi, options, hints)
    local v = kpl.offset_view("int", { { -2, hi[1] }, { -2, hi[2] }, { -2, hi[3] } }, options)
    kpl.parallel_for(kpl.mdrange(lo, hi, hints), { v = v }, "v(i, j, k) += 1000000 + 10000 * i + 100 * j + k;")
    assert.view_equal(list(hi[1] + 3, function(a)
      return list(hi[2] + 3, function(b)
        return list(hi[3] + 3, function(c)
          local i, j, k = a - 2, b - 2, c - 2
          local inside = i >= lo[1] and i < hi[1] and j >= lo[2] and j < hi[2] and k >= lo[3] and k < hi[3]
          return inside and 1000000 + 10000 * i + 100 * j + k or 0
        end)
      end)
    end), v)
  end

  it("visits each point of a box once, whatever the box and the layout", function()
    local boxes = { { 1, 1, 2 }, { 7, 5, 67 }, { 67, 5, 3 }, { 3, 300, 2 }, { 2, 1, 1030 }, { 17, 9, 9 }, { 4, 0, 4 } }
    for _, hi in ipairs(boxes) do
      for _, layout in ipairs { "right", "left" } do cube({ -1, 0, 1 }, hi, { layout = layout }) end
    end
  end)

  it("does the same with any tile", function()
    for _, tile in ipairs { { 2, 3, 5 }, { 64, 64, 64 } } do cube({ -1, 0, 1 }, { 9, 10, 11 }, nil, { tile = tile }) end
  end)

  it("takes its box from a view, and may rename its indices", function()
    local v = kpl.offset_view("int", { { 1, 2 }, { -1, 1 } })
    kpl.parallel_for(kpl.mdrange(v, { names = { "row", "column" } }), { v = v }, "v(row, column) = 10 * row + column;")
    assert.view_equal({ { 9, 10, 11 }, { 19, 20, 21 } }, v)
  end)

  it("has from one to eight dimensions", function()
    for _, names in ipairs { { "i" }, { "i", "j", "k", "l" }, { "a", "b", "c", "d", "e", "f", "g", "h" } } do
      local position = "0"
      for d, name in ipairs(names) do position = ("(%s) * kpl_extent(v, %d) + %s"):format(position, d - 1, name) end
      local v = kpl.view("int", list(#names, function(d) return 2 + d % 3 end))
      local policy = kpl.mdrange(v, { names = #names > 4 and names or nil })
      local element = ("v(%s)"):format(table.concat(names, ", "))
      kpl.parallel_for(policy, { v = v }, ("%s += %s;"):format(element, position))
      assert.view_equal(list(v:size(), function(i) return i end), v:reshape { v:size() })
      local misplaced = ("acc += 1 + (%s != %s);"):format(element, position)
      assert.equal(v:size(), kpl.parallel_reduce(policy, { v = v }, misplaced))
    end
  end)

  it("is refused with wrong bounds or names", function()
    raises(function() kpl.mdrange({ 0, 0 }, { 3 }) end)
    raises(function() kpl.mdrange({ 0, 5 }, { 3, 4 }) end, "5", "4")
    raises(function() kpl.mdrange({}, {}) end)
    raises(function() kpl.mdrange({ 0, 0, 0, 0, 0 }, { 1, 1, 1, 1, 1 }) end, "names")
    raises(function() kpl.mdrange({ 0, 0 }, { 1, 1 }, { names = { "same", "same" } }) end, "same")
    raises(function() kpl.mdrange({ 0, 0 }, { 1, 1 }, { names = { "a", "2b" } }) end, "2b")
    raises(function() kpl.parallel_for(kpl.mdrange({ 0, 0 }, { 2 ^ 40, 2 ^ 40 }), {}, "") end)
    raises(function() kpl.parallel_scan(kpl.mdrange({ 0, 0 }, { 2, 2 }), {}, "") end, "scan")
  end)
end)
