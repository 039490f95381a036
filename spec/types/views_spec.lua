-- Views of fields, views that run backwards, and the native layout.
-- CI: cuda hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

local function count_up(n) return kpl.from_table("double", list(n, function(i) return i end)) end
local function reversed(v) return v:sub { v:size() - 1, -1, -1 } end

describe("v:field", function()
  kpl.struct("point", "float x, y, z;")
  local body = kpl.struct("body",
    "char tag; point corners[2]; complex128 charge; short grid[2][3]; point at; float pad;")
  local function value(i)
    local function at(k) return { x = i + k, y = 10 * i + k, z = -k } end
    return { tag = i, corners = { at(1), at(2) }, charge = { re = i, im = -i }, grid = { { i, 1, 2 }, { 3, 4, 2 * i } },
      at = at(3), pad = 0 }
  end
  local function bodies() return kpl.from_table("bodies", body, list(5, value), { begins = { 2 } }) end
  local function each(pick) return list(5, function(i) return pick(value(i)) end) end

  it("gives numbers, arrays, and the fields of nested structs and of complex numbers", function()
    local v = bodies()
    assert.same(each(function(b) return b.tag end), v:field "tag":to_table())
    assert.same(each(function(b) return b.grid end), v:field "grid":to_table())
    assert.same(each(function(b) return b.at.y end), v:field "at.y":to_table())
    assert.same(each(function(b) return { b.corners[1].x, b.corners[2].x } end), v:field "corners.x":to_table())
    assert.same(each(function(b) return b.charge.im end), v:field "charge":field "im":to_table())
    assert.same({ 2, 7 }, { v:field "grid":bounds(0) })
  end)

  it("shares the memory, so a kernel or a copy changes that field alone", function()
    local v, wanted = bodies(), list(5, value)
    kpl.parallel_for(kpl.range(2, 7), { q = v:field "charge", y = v:field "at.y" }, "q(i) *= y(i);")
    kpl.deep_copy(v:field "at.x", v:field "at.z")
    for _, b in ipairs(wanted) do
      b.charge, b.at.x = { re = b.charge.re * b.at.y, im = b.charge.im * b.at.y }, b.at.z
    end
    assert.same(wanted, v:to_table())
  end)

  it("refuses a field that is missing, or whose size does not divide the struct's", function()
    local v = bodies()
    raises(function() v:field "at.w" end, "bodies", "point has no field 'w'")
    raises(function() v:field "at." end, "no field ''")
    raises(function() count_up(1):field "re" end, "double has no field 're'")
    raises(function() v:field "at" end, "12 bytes do not divide the 80", "'at.x'")
    assert.same({ value(0).at, value(3).at }, v:sub { 2, 7, 3 }:field "at":to_table())
    raises(function() kpl.view(body, { 1, 1, 1, 1, 1, 1, 1 }):field "grid" end, "rank over the limit")
  end)
end)

describe("a negative step", function()
  it("picks what a Lua loop does, in any dimension and from any begin", function()
    local random = support.random(4)
    local rows = list(7, function(i) return list(9, function(j) return 10 * i + j end) end)
    local v = kpl.from_table("int", rows, { begins = { -3, 5 } })
    local function range(begin, extent)
      local step = random:pick { -1, -1, -2, -3, -20, 1, 2 }
      local a, b = random:integer(0, extent), random:integer(0, extent)
      local lo, hi = math.min(a, b), math.max(a, b)
      if step < 0 then lo, hi = hi - 1, lo - 1 end
      local picked = {}
      for at = lo, step < 0 and hi + 1 or hi - 1, step do picked[#picked + 1] = at + 1 end
      return { begin + lo, begin + hi, step }, picked
    end
    for _ = 1, 60 do
      local down, is = range(-3, 7)
      local across, js = range(5, 9)
      local wanted = list(#is, function(i) return list(#js, function(j) return rows[is[i + 1]][js[j + 1]] end) end)
      assert.same(wanted, v:sub(down, across):to_table())
    end
    assert.same({ 9, 7, 5, 3, 1 }, count_up(10):sub { 9, -1, -2 }:to_table())
  end)

  it("works in kernels, and in copies and algorithms that overlap", function()
    local v = count_up(6)
    kpl.deep_copy(v, reversed(v))
    assert.same({ 5, 4, 3, 2, 1, 0 }, v:to_table())
    kpl.parallel_scan(6, { r = reversed(v) }, "acc += r(i); if (final) r(i) = acc;")
    assert.same({ 15, 10, 6, 3, 1, 0 }, v:to_table())
    kpl.algo.copy(v:sub { 0, 4 }, v:sub { 5, 1, -1 })
    assert.same({ 15, 10, 3, 6, 10, 15 }, v:to_table())
    kpl.algo.sort(reversed(v), "x < y")
    assert.same({ 15, 15, 10, 10, 6, 3 }, v:to_table())
    assert.same({ 3, 6, 10, 10, 15, 15 }, kpl.create_mirror_view_and_copy(reversed(v)):to_table())
    assert.same({ { 3, 6, 10 }, { 10, 15, 15 } }, reversed(v):reshape { 2, 3 }:to_table())
    assert.same({ 3, 6, 10, 10, 15, 15, 0 }, kpl.resize(reversed(v), 7):to_table())
    assert.same(v:to_table(), reversed(reversed(v)):to_table())
    assert.equal(6, reversed(v)[1])
  end)

  it("is refused beyond the view, as a step of 0 is, and as an overrun of such a view is", function()
    local v = kpl.view("ten", "double", 10)
    raises(function() v:sub { 0, 5, 0 } end, "ten", "step of 0")
    raises(function() v:sub { 10, 0, -1 } end, "from 10 down to 0 is out of bounds", "ten")
    raises(function() v:sub { 9, -2, -1 } end, "from 9 down to -2 is out of bounds")
    raises(function() v:sub { 2, 5, -1 } end, "ends before it starts")
    raises(function() kpl.parallel_for(11, { r = reversed(v) }, "r(i) = 1;") end, "ten", "10")
  end)
end)

describe("the native layout", function()
  it("is left in a GPU's memory, and right on the host", function()
    local on_gpu = kpl.view("int", 0):memory() == "device"
    for memory, is_gpus in pairs { device = on_gpu, managed = on_gpu, pinned = false, host = false } do
      local v = kpl.from_table("int", { { 1, 2, 3 }, { 4, 5, 6 } }, { layout = "native", space = memory })
      assert.same({ is_gpus and "left" or "right", is_gpus and 1 or 3, 4 }, { v:layout(), v:stride(0), v:get(1, 0) })
    end
  end)
end)
