-- Graphs that tempt a pass into a wrong result.
-- CI: cuda no-luajit

if not require "spec.graph.every_pass" "spec/graph/traps_spec.lua" then return end

local kpl = require "kpl"
require "spec.support"

--- `record` gets two views of 7s, which must end the same with the optimiser as without. Returns what it explains.
local function agrees(shape, record)
  local views, graph = {}, nil
  for _, optimize in ipairs { false, true } do
    local a, b = kpl.view("a", "double", shape), kpl.view("b", "double", shape)
    kpl.deep_copy(a, 7)
    kpl.deep_copy(b, 7)
    graph = kpl.graph(function() record(a, b) end, { optimize = optimize })
    graph:launch(2)
    views[optimize] = { a, b }
  end
  for n = 1, 2 do assert.view_equal(views[false][n], views[true][n]) end
  return graph:explain()
end

describe("a blocked pass keeps to its range with a body that", function()
  for name, statements in pairs {
    ["indexes an array by the item"] = "double w[6] = {0}; w[j] = x; x = w[j] + w[2];",
    ["loops until its input is large"] = "KPL_UNROLL for (; 1;) { if (x >= 1) break; x *= 2; }",
    ["sets as many bytes as its input says"] = "char c[8] = {1}; memset(c, 2, (size_t)x - 6); x += c[1];",
    ["divides by its input"] = "x += 1 / (int)x;",
  } do
    it(name, function()
      assert.matches("blocked", agrees({ 40, 6 }, function(a, b)
        local cells = kpl.mdrange({ 1, 1 }, { 39, 5 })
        local body = "double x = from(i - 1, j); " .. statements .. " to(i, j) = x;"
        kpl.parallel_for(cells, { to = b, from = a }, body)
        kpl.parallel_for(cells, { to = a, from = b }, body)
      end))
    end)
  end
end)

describe("fusion keeps the result of a body that", function()
  local library = kpl.library [[
    double apply(double (*f)(double), double x) { return f(x); }
    double name_length(void) { return sizeof __func__; }
  ]]
  for name, body in pairs {
    ["indexes by rounded maths on a scalar"] = "b(i) = a(i + (int)cbrt(n) - 15);",
    ["tests rounded maths on a scalar"] = "if (cbrt(n) == 15) b(i) = 1; if (exp(log(n)) == n) b(i) += 2;",
    ["calls rounded maths on what was just stored"] = "b(i) = cbrt(a(i)) + tgamma(a(i) / 100) + exp(a(i) / 7e2);",
    ["calls it by a pointer"] = "b(i) = apply(cbrt, a(i));",
    ["calls it on an update"] = "b(i) = cbrt(a(i) += 721);",
    ["asks for a function's name"] = "b(i) = a(i) + name_length();",
  } do
    it(name, function()
      agrees(40, function(a, b)
        kpl.parallel_for(kpl.range(1, 40), { a = a }, "a(i) = 3375;")
        kpl.parallel_for(kpl.range(1, 40), { a = a, b = b, n = 3375 }, body, { use = { library } })
      end)
    end)
  end

  it("has a function with the name of a field of acc", function()
    local use = { kpl.library "double max(double x, double y) { return x > y ? x : y; }" }
    agrees(40, function(a, b)
      kpl.parallel_for(40, { a = a }, "a(i) = i;")
      kpl.parallel_reduce(40, { a = a }, "acc.max = max(acc.max, a(i));", kpl.minmax "double",
        { use = use, into = { max = b:sub(0) } })
    end)
  end)

  it("reads a ghost cell through a subview of the interior", function()
    assert.matches("may index outside u", agrees(42, function(a, b)
      kpl.deep_copy(a:sub { 0, 1 }, 5)
      kpl.parallel_for(40, { u = a:sub { 1, 41 }, b = b }, "b(i) = u(i - 1);")
      kpl.deep_copy(a:sub { 0, 1 }, 0)
    end))
  end)
end)

describe("discard", function()
  local t, y = kpl.view("t", "double", { 8, 8 }), kpl.view("y", "double", 8)

  for name, body in pairs {
    ["under a condition"] = "if (y(i) < 0) y(i) = t(i, 7);",
    ["with gaps"] = "for (int k = 0; k < 2; k++) y(i) += t(i, 2 * k);",
    ["along a diagonal"] = "y(i) = t(i, i);",
  } do
    it("is not refused for a read " .. name .. ", which may miss the old values", function()
      kpl.deep_copy(y, 0)
      kpl.graph(function()
        kpl.parallel_for(8, { t = t }, "t(i, 0) = t(i, 2) = 1;")
        kpl.parallel_for(kpl.mdrange({ 0, 0 }, { 4, 4 }), { t = t }, "t(i, j) = t(i + 4, j + 4) = 1;")
        kpl.parallel_for(8, { t = t, y = y }, body)
      end, { discard = { t } }):launch()
      assert.view_equal(({ ["under a condition"] = 0, ["with gaps"] = 2 })[name] or 1, y)
    end)
  end

  it("of a view that repeats two elements keeps those between them", function()
    local a = kpl.view("a", "double", 8)
    local ends = kpl.wrap(a:data(), "double", { 4, 2 }, { space = kpl.space(), strides = { 0, 7 } })
    kpl.graph(function()
      kpl.parallel_for(8, { a = a }, "a(i) = 5;")
      kpl.parallel_for(8, { a = a, y = y }, "y(i) = a(i);")
    end, { discard = { ends } }):launch()
    assert.equal(5, a:get(3))
  end)
end)
