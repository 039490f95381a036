-- A launch that repeats a recent one skips its checks. One that differs in any way that matters must not.
-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

--- Enough launches for kpl to remember one, and to recall it.
local REPEATS = 4
local function repeatedly(...)
  for _ = 1, REPEATS do kpl.parallel_for(...) end
end

describe("a launch that has been repeated", function()
  local add = "y(i) += a * x(i);"

  it("takes new numbers, and follows its views when they change names", function()
    local x, y = kpl.from_table("double", { 1, 2 }), kpl.view("double", 2)
    for a = 1, REPEATS do kpl.parallel_for(2, { a = a, x = x, y = y }, add) end
    assert.view_equal({ 10, 20 }, y)
    repeatedly(2, { a = 1, x = y, y = x }, add)
    assert.view_equal({ 41, 82 }, x)
  end)

  it("is still refused when its range, a view or a name changes for the worse", function()
    local x, y = kpl.view("double", 8), kpl.view("double", 8)
    repeatedly(8, { a = 1, x = x, y = y }, add)
    raises(function() kpl.parallel_for(9, { a = 1, x = x, y = y }, add) end, "out of bounds")
    raises(function() kpl.parallel_for(kpl.range(-1, 8), { a = 1, x = x, y = y }, add) end, "out of bounds")
    raises(function() kpl.parallel_for(8, { a = 1, x = kpl.offset_view(x, { 1 }), y = y }, add) end, "out of bounds")
    raises(function() kpl.parallel_for(8, { a = 1, x = x, y = y, i = 1 }, add) end, "cannot be named 'i'")
    x:free()
    raises(function() kpl.parallel_for(8, { a = 1, x = kpl.view("double", 7), y = y }, add) end, "out of bounds")
  end)

  it("tells long names, types and strides apart", function()
    local out, body = kpl.view("double", 4), "out(i) = a_long_name_1 / 2 - a_long_name_2;"
    repeatedly(4, { out = out, a_long_name_1 = 5, a_long_name_2 = 1 }, body)
    assert.view_equal(1.5, out)
    repeatedly(4, { out = out, a_long_name_1 = kpl.int32(5), a_long_name_2 = 1 }, body)
    assert.view_equal(1, out)
    local grid = kpl.view("double", { 2, 2 })
    repeatedly(2, { line = grid:sub(0, kpl.ALL) }, "line(i) += 1;")
    repeatedly(2, { line = grid:sub(kpl.ALL, 0) }, "line(i) += 1;")
    assert.view_equal({ { 2 * REPEATS, REPEATS }, { REPEATS, 0 } }, grid)
  end)

  it("heeds a change of settings", function()
    local whole = kpl.view("double", 8)
    local args = { a = 1, x = whole:sub { 0, 4 }, y = kpl.view("double", 8) }
    finally(function() kpl.configure { checked = false } end)
    kpl.configure { checked = false }
    repeatedly(8, args, add)
    kpl.configure { checked = true }
    raises(function() kpl.parallel_for(8, args, add) end, "out of bounds")
  end)

  it("checks where a reduction's result goes each time", function()
    local sum = kpl.view("double", {})
    for _ = 1, REPEATS do kpl.parallel_reduce(4, {}, "acc += i;", { into = sum }) end
    assert.equal(6, kpl.parallel_reduce(4, {}, "acc += i;"))
    raises(function() kpl.parallel_reduce(4, {}, "acc += i;", { into = kpl.view("int", {}) }) end, "cannot go into")
  end)
end)
