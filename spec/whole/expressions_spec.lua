-- Expressions on whole views: what numpy_spec.lua cannot compare, and the errors.
-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

local function doubles(nested, options) return kpl.from_table("double", nested, options) end
local NAN = 0 / 0

describe("an expression", function()
  it("reads its views when it is used, in one kernel and with no temporary", function()
    local x, b = doubles { 1, 2, 3 }, doubles { 10, 10, 10 }
    local r = b - 2 * x
    x[0] = 5
    local total
    local events = kpl.tools.record(function() total = (r * r):sum() end, { "kernels", "allocs" })
    assert.equal(0 + 36 + 16, total)
    assert.equal(2, #events)
    assert.same({ "double", 1, 3, { 3 }, 3 }, { r:type(), r:rank(), r:size(), r:shape(), #r })
  end)

  it("compiles nothing new for other scalars, extents, ranks or first indices", function()
    local function work(x, a) kpl.deep_copy(x, a * x ^ a + x) end
    local views = { doubles { { 1, 2 }, { 3, 4 } }, doubles({ { 1, 2 }, { 3, 4 } }, { layout = "left" }),
      doubles({ 4 }, { begins = { -7 } }) }
    views[3] = kpl.resize(views[3], 5)
    work(doubles { 1, 2, 3 }, 3)
    assert.equal(0, support.compiles(function()
      for n, a in ipairs { 2, 0.5, -1.25 } do work(views[n], a) end
    end))
    assert.view_equal({ { 3, 10 }, { 21, 36 } }, views[1])
  end)

  it("mixes with typed scalars, complex numbers and constants, on either side", function()
    local x = kpl.view("float", 2):fill(3)
    assert.same({ "double", "float", "complex128", "complex64", "double" }, {
      (kpl.double(2) * x):type(), (x / kpl.int8(2)):type(), (kpl.complex(0, 1) * x):type(),
      ({ re = 0, im = 1 } * x):type(), (kpl.const(2) - x):type(),
    })
    assert.same({ re = 4, im = 6 }, (kpl.complex(0, 1) * x + kpl.const(2)):sum())
  end)

  it("keeps every bit of a 64-bit integer", function()
    local large = jit and require("ffi").cast("int64_t", 2 ^ 60) + 1 or math.tointeger(2 ^ 60) + 1
    local v = kpl.arange(2)
    assert.is_true((v + large):eval()[1] == large + 1)
    assert.is_true((kpl.int64(large) + v):eval()[1] == large + 1)
    if jit then assert.same({ re = 0, im = 2 }, (v * require("ffi").new("complex", 0, 2)):sum()) end
  end)

  it("writes a part that it uses twice only once", function()
    local e = doubles { 1 } + 0
    for _ = 1, 40 do e = e + e end
    assert.equal(2 ^ 40, e:sum())
  end)

  it("prints its values", function()
    assert.equal("expression: double, shape {3}\n[2 4 6]", tostring(2 * doubles { 1, 2, 3 }))
  end)

  it("prints only its shape, if its values would take much memory", function()
    local line = kpl.view("double", 1e6)
    assert.matches("shape {1000000, 1000000} (too large to show", tostring(line:reshape { 1e6, 1 } - line), 1, true)
  end)

  it("leaves memory to be freed with the script's own handle", function()
    local m = kpl.view("double", { 3, 4 })
    kpl.deep_copy(m, m + 1)
    assert.equal(1, #kpl.tools.record(function() m:free() end, { "allocs" }))
  end)
end)

describe("kpl.expr", function()
  it("has the type that C gives it, or bool for a test", function()
    local names = { f = kpl.view("float", 1), i = kpl.view("int8", 1), z = kpl.view("complex64", 1), a = 2 }
    for text, type in pairs {
      ["f > 0 ? exp(-f) : 0"] = "float", ["a * f"] = "double", ["sqrt(i)"] = "double", ["i + i"] = "int32",
      ["cabs(z)"] = "float", ["conj(z)"] = "complex64", ["f < a"] = "bool", ["!i || f"] = "bool",
      ["(uint8_t)f"] = "uint8", ["max(f, 0)"] = "float", ["min(max(f, 0), a)"] = "double",
    } do
      assert.equal(type, kpl.expr(text, names):type(), text)
    end
  end)

  it("clips with min and max", function()
    assert.view_equal({ 0, 0.5, 1 }, kpl.expr("min(max(x, 0), 1)", { x = doubles { -2, 0.5, 3 } }):eval())
  end)

  it("broadcasts the names that it uses, which may be expressions and structs, and be called anything", function()
    local grain = kpl.struct("grain", "double mass; int id;")
    local cloud = kpl.from_table(grain, { { mass = 2, id = 1 }, { mass = 3, id = 0 } })
    local names = { i = doubles { { 1 }, { 2 } } * 10, ["θ"] = cloud, acc = 100 }
    names.mass, names.other = "unused", kpl.view("int", 7)
    local e = kpl.expr("θ.id ? i * θ.mass /* not other */ : acc // nor mass", names)
    assert.view_equal({ { 20, 100 }, { 40, 100 } }, e:eval())
  end)
end)

describe("deep_copy from an expression", function()
  it("is right when the destination overlaps an operand", function()
    local n = support.size(100001, 1001)
    local x = kpl.linspace(0, n - 1, n)
    kpl.deep_copy(x:sub { 1, n }, x:sub { 0, n - 1 } + 1)
    assert.view_equal(list(n, function(i) return i end), x)
    local m = doubles { { 1, 2 }, { 3, 4 } }
    kpl.deep_copy(m, m - m:transpose())
    assert.view_equal({ { 0, -1 }, { 1, 0 } }, m)
    kpl.deep_copy(m, m - m:sub(0, kpl.ALL))
    assert.view_equal({ { 0, 0 }, { 1, 1 } }, m)
  end)

  it("needs no temporary to update in place", function()
    local x = doubles({ 1, 2 }, { begins = { 4 } })
    assert.same({}, kpl.tools.record(function() kpl.deep_copy(x, x:zero_based() + x) end, { "allocs" }))
    assert.view_equal({ 2, 4 }, x)
  end)

  it("broadcasts and converts, into any memory and on any instance", function()
    local x, on_host = doubles { 1, 2 }, kpl.view("float", { 2, 2 }, { space = "host" })
    kpl.deep_copy(on_host, x + 1)
    assert.view_equal({ { 2, 3 }, { 2, 3 } }, on_host)
    assert.equal(10, on_host:sum())
    local instance = kpl.space():new_instance()
    kpl.fence()
    kpl.deep_copy(instance, x, x + 1)
    instance:fence()
    assert.view_equal({ 2, 3 }, x)
  end)
end)

describe("work that names no space", function()
  it("follows the work of the script's own instance, which follows it in turn", function()
    local instance, x, y = kpl.space():new_instance(), kpl.view("double", 4), kpl.view("double", 4)
    local function copy_there(to, from)
      kpl.parallel_for(kpl.range(0, 4, { space = instance }), { to = to, from = from }, "to(i) = from(i) + 1;")
    end
    copy_there(x, kpl.linspace(0, 3, 4))
    assert.equal(10, x:sum())
    copy_there(x, x)
    kpl.deep_copy(y, 2 * x)
    copy_there(x, y)
    assert.view_equal({ 5, 7, 9, 11 }, x:astype "float")
    copy_there(x, x)
    copy_there(y, (x:reshape { 4, 1 }):sum(1))
    assert.view_equal({ 7, 9, 11, 13 }, y)
  end)
end)

describe("a new view", function()
  it("from clone or astype keeps the first indices, the layout and the memory", function()
    local v = doubles({ { 1.5, -2.5 }, { 3, 4 } }, { begins = { -1, 2 }, layout = "left", space = "pinned" })
    for _, made in ipairs { v:clone(), v:astype "int" } do
      assert.same({ "left", v:memory(), -1, 2 }, { made:layout(), made:memory(), made:bounds(0), (made:bounds(1)) })
      assert.equal(3, made:get(0, 2))
      assert.not_equal(v:data(), made:data())
    end
    assert.equal("left", (v + 1):eval():layout())
  end)

  it("from astype stops at an integer's limits", function()
    local v = doubles { -2.7, 2.7, 1e300, -math.huge, NAN }
    assert.view_equal({ -2, 2, 2147483647, -2147483648, 0 }, v:astype "int32")
    assert.view_equal({ 0, 2, 255, 0, 0 }, v:astype "uint8")
  end)
end)

describe("kpl.arange", function()
  it("is exact for integers that a double cannot hold", function()
    if jit then return pending "LuaJIT's numbers are doubles" end
    local large = math.tointeger(2 ^ 60)
    assert.same({ large + 1, large + 2, large + 3 }, kpl.arange(large + 1, large + 4):to_table())
    assert.same({ 0, large, 2 * large }, kpl.arange(0, 2 * large + 1, large):to_table())
    assert.same({ 0, -large - 1 }, kpl.arange(0, -2 * large - 2, -large - 1):to_table())
    assert.same({ -6 * large, 0 }, kpl.arange(-6 * large, 6 * large, 6 * large):to_table())
  end)
end)

describe("reductions", function()
  it("give NaN for a least or greatest if any element is one", function()
    local m = kpl.view("double", { 40, 40 })
    m:set(17, 23, NAN)
    for _, got in ipairs { m:max(), m:max(0)[23], m:min(1)[17] } do assert.is_true(got ~= got) end
    assert.equal(0, m:max(0)[22])
  end)

  it("count a dimension back from -1, as NumPy and kpl.fft do", function()
    local m = doubles { { 1, 2 }, { 3, 4 } }
    assert.same({ { 3, 7 }, { 4, 6 } }, { m:sum(-1):to_table(), m:sum(-2):to_table() })
    raises(function() m:sum(-3) end, "no dimension -3")
  end)

  it("along a dimension are checked in full, with no note about kpl's own code", function()
    local code = 'print(require("kpl").linspace(1, 40, 40):sum(0):get() == 820)'
    local result = support.shell.kpl { "--space", "serial", "--checked=all", "-e", code }
    assert.same({ "true\n", "" }, { result.stdout, result.stderr })
  end)

  it("of no elements give the identity, or are refused where there is none", function()
    local empty = kpl.view("double", { 0, 2 })
    assert.same({ 0, false, true }, { empty:sum(), empty:any(), empty:all() })
    assert.view_equal({ 0, 0 }, empty:sum(0))
    assert.same({ 0 }, empty:max(1):shape())
    assert.is_true(empty:mean() ~= empty:mean())
    raises(function() empty:min() end, "view:min: there is no min of no elements", "{0, 2}")
  end)
end)

describe("a view's length and items", function()
  it("follow its own indices", function()
    local v, seen = doubles({ 5, 6, 7 }, { begins = { -1 } }), {}
    for i, x in v:items() do
      seen[i] = x
      v[1] = 0
    end
    assert.same({ [-1] = 5, [0] = 6, [1] = 7 }, seen)
    assert.same({ 3, 4 }, { #v, #kpl.view("int", { 4, 2 }) })
  end)
end)

describe("in a graph,", function()
  it("a step gives the bits that it gives outside, with each whole reduction as a view", function()
    local function step(m, x)
      kpl.deep_copy(m, m:transpose() - m:mean(0) * x)
      kpl.deep_copy(x, m:sum(1) / (m * m):sum())
    end
    local function start()
      local m = kpl.view("double", { 300, 300 })
      kpl.fill_random(m, kpl.random_pool(5))
      return m, kpl.linspace(0, 1, 300)
    end
    local m, x = start()
    for _ = 1, 3 do step(m, x) end
    local recorded_m, recorded_x = start()
    local largest
    local graph = kpl.graph(function()
      step(recorded_m, recorded_x)
      largest = recorded_x:max()
    end)
    collectgarbage()
    graph:launch(3)
    assert.view_equal(m, recorded_m)
    assert.view_equal(x, recorded_x)
    assert.equal(x:max(), largest:get())
  end)

  it("expressions fuse, and printing one records nothing", function()
    local x, y, text = doubles { 1, 2 }, doubles { 0, 0 }, nil
    local graph = kpl.graph(function()
      kpl.deep_copy(x, x + 1)
      text = tostring(x + 1)
      kpl.deep_copy(y, x + 1)
    end, { optimize = true })
    graph:launch(2)
    assert.view_equal({ 4, 5 }, y)
    assert.equal("expression: double, shape {2}", text)
    assert.matches("2 launches fused", graph:explain())
  end)
end)

describe("kpl.timeit", function()
  it("gives the median of the calls after the first", function()
    local calls = 0
    local seconds = kpl.timeit(function()
      calls = calls + 1
      local stop = kpl.time() + 0.07
      repeat until kpl.time() >= stop
    end)
    assert.equal(4, calls)
    assert.is_true(seconds >= 0.07)
  end)
end)

describe("an error names the script's line, and", function()
  local m, x, small = kpl.view("m", "double", { 3, 4 }), kpl.view("x", "double", 3), kpl.view("small", "int8", 3)
  local freed = kpl.view("gone", "double", 3)
  local stale = freed + 1
  freed:free()
  for words, call in pairs {
    ["cannot add shapes {3, 4} and {3}: they do not broadcast"] = function() return m + x end,
    ["shape {3, 4} does not broadcast to view 'x' of shape {3}"] = function() kpl.deep_copy(x, -m) end,
    ["view 'small' of int8 cannot hold an expression of double"] = function() kpl.deep_copy(small, -x) end,
    ["300 does not fit int8"] = function() return small + 300 end,
    ['cannot multiply "2"'] = function() return x * "2" end,
    ["negative power"] = function() return small ^ -1 end,
    ["an integer cannot be raised"] = function() print((small ^ (small - 1)):sum()) end,
    ["cannot subtract booleans"] = function() return kpl.view("bool", 1) - true end,
    ["holds structs"] = function() return -kpl.view(kpl.struct("pair", "int a, b;"), 1) end,
    ["complex numbers have no order"] = function() kpl.view("complex64", 1):max() end,
    ["double cannot hold a complex number"] = function() kpl.view("complex64", 1):astype "double" end,
    ["the rank is 2, so there is no dimension 2"] = function() m:sum(2) end,
    ["'y' is not among the arguments"] = function() kpl.expr("x + y", { x = x }) end,
    ["'i' is not among the arguments"] = function() kpl.expr("(double)i", { x = x }) end,
    ["one C expression"] = function() kpl.expr("x); (x", { x = x }) end,
    ["view 'gone' was freed"] = function() stale:sum() end,
    ["has no elements: call :eval()"] = function() return (x + 1)[0] end,
    ["not an expression (whose :eval() is a view)"] = function() kpl.parallel_for(1, { e = -x }, "e(0) = 1;") end,
    ["cannot compare whole views"] = function() return x < m end,
    ["the rank must be 1, not 2"] = function() m:items() end,
    ["it has no length"] = function() return #kpl.view("int", {}) end,
    ["the step cannot be 0"] = function() kpl.arange(0, 1, 0) end,
    ["the count must be a whole number"] = function() kpl.linspace(0, 1, 2.5) end,
    ["call :eval() on a part"] = function() local e = x for n = 1, 200 do e = e + n end e:sum() end,
    ["operations deep"] = function() for _ = 1, 2000 do stale = stale + 1 end end,
    [jit and "ipairs" or "for i, x in v:items()"] = function() for _, value in ipairs(x) do assert(value) end end,
  } do
    it("says " .. words, function()
      local line = raises(call, words):match "^spec/whole/expressions_spec.lua:(%d+):"
      assert.equal(debug.getinfo(call, "S").linedefined, tonumber(line))
    end)
  end
end)
