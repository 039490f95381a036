-- The assertions of kpl.busted, and what they say when they fail.
-- One space is enough.
local support = require "spec.support"
local kpl = require "kpl"

local function failure(fn)
  local ok, problem = pcall(fn)
  assert.is_false(ok)
  return type(problem) == "table" and problem.message or problem
end

describe("kpl.busted", function()
  local grid = kpl.offset_view(kpl.from_table("grid", "double", { { 1, 2, 3 }, { 4, 5, 0 / 0 } }), { -1, 10 })

  it("compares a view with lists, another view or one value", function()
    assert.view_equal({ { 1, 2, 3 }, { 4, 5, 0 / 0 } }, grid)
    assert.view_equal(grid:zero_based(), grid)
    assert.view_equal(7, kpl.from_table("int32", { 7, 7 }))
    assert.is_not.view_equal(1, grid)
    assert.view_near({ 1.05, 2 }, grid:sub(-1, { 10, 12 }), 0.1)
  end)

  it("shows the first differing index, in the view's own bounds, and both values", function()
    assert.matches('view "grid" differs at (0, 11): expected 6, got 5',
      failure(function() assert.view_equal({ { 1, 2, 3 }, { 4, 6, 7 } }, grid) end), 1, true)
    assert.matches("differs at (-1, 10): expected 1.5 +- 0.1, got 1",
      failure(function() assert.view_near(1.5, grid, 0.1) end), 1, true)
  end)

  it("tells a wrong shape from a wrong value", function()
    assert.matches("extent 3 in dimension 1, expected 2",
      failure(function() assert.view_equal({ { 1, 2 }, {} }, grid) end))
    assert.matches("has shape {2, 3}, expected {3, 2}",
      failure(function() assert.view_equal(grid:transpose(), grid) end))
  end)

  it("matches events in order, and lists those that it saw", function()
    local function marks()
      kpl.tools.mark "a"
      kpl.tools.mark "b"
    end
    assert.emits({ { name = "a" }, "mark" }, marks)
    assert.does_not.emit({ { name = "b" }, { name = "a" } }, marks)
    assert.matches('event 2, "push_region", was not raised.*name = "a".*name = "b"',
      failure(function() assert.emits({ "mark", "push_region" }, marks) end))
    assert.matches("were raised", failure(function() assert.is_not.emits({ "mark" }, marks) end))
  end)

  it("visits each working space", function()
    local names = {}
    require "kpl.busted"(function(space) names[#names + 1] = space:name() end)
    assert.same(kpl.spaces(), names)
  end)

  it("refuses what is not a view or a tolerance", function()
    support.raises(function() assert.view_equal({}, {}) end, "must be a view")
    support.raises(function() assert.view_near(1, grid) end, "tolerance")
  end)
end)
