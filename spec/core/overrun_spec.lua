-- Accesses that the range proves to leave kpl's memory are refused before the launch, with no checked mode.
-- CI: sanitizers
local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

describe("an access that every item makes", function()
  local x = kpl.view("x", "int", 10)

  it("is refused if it leaves the memory, and nothing is written", function()
    raises(function() kpl.parallel_for(20, { x = x }, "x(i) = 1;") end, "overrun_spec.lua:11:", "19", "x")
    raises(function() kpl.parallel_reduce(10, { x = x }, "acc += x(i - 1);") end, "-1")
    raises(function() kpl.parallel_for(4, { x = x }, "for (int k = 0; k < 3; k++) x(3 * i + k) = 1;") end, "11")
    raises(function() kpl.parallel_for(kpl.team(11), { x = x }, "x(league_rank) = 1;") end, "10")
    local a = kpl.view("a", "int", { 3, 5 })
    raises(function() kpl.parallel_for(kpl.mdrange({ 0, 0 }, { 5, 3 }), { a = a }, "a(i, j) = 1;") end, "4")
    assert.view_equal(0, x)
    assert.view_equal(0, a)
  end)

  it("is refused for a kernel that ran well on a smaller range", function()
    local v = kpl.view("int", 10)
    kpl.parallel_for(10, { x = v }, "x(i) = 1;")
    raises(function() kpl.parallel_for(11, { x = v }, "x(i) = 1;") end, "10")
    kpl.parallel_for(kpl.range(50, 50), { x = v }, "x(i) = 1;")
    assert.view_equal(1, v)
  end)

  it("is refused if it leaves a list, or the view that a constant picks from one", function()
    raises(function() kpl.parallel_for(3, { x = x, w = { 1, 2 } }, "x(i) = w[i];") end, "(2)", "list 'w'")
    raises(function() kpl.parallel_for(3, { f = { x, x } }, "f[2](i) = 1;") end, "(2)", "list 'f'")
    raises(function() kpl.parallel_for(11, { f = { x, x } }, "f[1](i) = 1;") end, "(10)", "view 1 of list 'f'")
    assert.view_equal(0, x)
  end)

  it("is refused over the items of a list on a CPU, where their number is known", function()
    local on_cpu = { space = "serial" }
    local q, y = kpl.list("int", 4000, on_cpu), kpl.view("int", 10, on_cpu)
    local function push_and_visit(count)
      kpl.parallel_for(kpl.range(0, count, on_cpu), { q = q }, "kpl_push(q, 1);")
      kpl.parallel_for(kpl.range(q, on_cpu), { y = y }, "y(i) += 1;")
    end
    push_and_visit(10)
    raises(function() push_and_visit(1) end, "index (10) is out of bounds", "refused")
    assert.view_equal(1, y)
  end)

  it("may reach the memory around a subview", function()
    local whole = kpl.from_table("int", { 1, 2, 3, 4 })
    assert.equal(1 + 2, kpl.parallel_reduce(2, { x = whole:sub { 1, 3 } }, "acc += x(i - 1);"))
  end)
end)

describe("an access that only some items make", function()
  it("is left to the body's guard", function()
    local x = kpl.from_table("int", { 1, 2, 3 })
    for _, body in ipairs {
      "if (i < 3) acc += x(i); acc += i < 3 ? x(i) : 0; acc += 0 * (i < 3 && x(i)) + 0 * sizeof x(i);",
      "if (i >= 3) return; acc += 2 * x(i);",
      "for (int k = 0; k < 9; k++) { if (k == 3 || i > 1) break; acc += x(k); }",
    } do
      assert.equal(12, kpl.parallel_reduce(9, { x = x }, body))
    end
  end)
end)
