-- How kpl's objects print, and how long they live when Lua code runs in the middle of a call.
-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

local function counting(shape, size)
  return kpl.from_table("v", "int", support.list(size, tonumber), { space = "host" }):reshape(shape)
end

describe("printing", function()
  it("shows a view's label, type, bounds, memory and values", function()
    local v = kpl.from_table("m", "float", { { 1.5, 0 / 0 }, { -math.huge, 0.1 } }, { begins = { -1, 2 } })
    local heading = ('view "m": float, [-1, 1) x [2, 4), %s memory\n'):format(v:memory())
    assert.equal(heading .. "[[ 1.5  nan]\n [-inf  0.1]]", tostring(v))
    assert.matches("rank 0.*\ntrue$", tostring(kpl.from_table("bool", true)))
    assert.matches("\n%[{a = {1, 2}, b = 3}%]$",
      tostring(kpl.from_table(kpl.struct("shown", "int a[2]; uint64_t b;"), { { a = { 1, 2 }, b = 3 } })))
  end)

  it("lays out and abridges values as NumPy does", function()
    local python = support.shell.python() or pending "no NumPy to compare with"
    local shapes, ours = { { 0 }, { 60 }, { 1000 }, { 1001 }, { 3, 40 }, { 2, 2, 3 }, { 50, 40 }, { 7, 2, 90 } }, {}
    local script = "import numpy\n"
    for n, shape in ipairs(shapes) do
      local size = shape[1] * (shape[2] or 1) * (shape[3] or 1)
      ours[n] = tostring(counting(shape, size)):match "\n(.*)" .. "\n"
      script = script .. ("print(numpy.arange(%d).reshape(%s))\n"):format(size, table.concat(shape, ", "))
    end
    assert.equal(support.shell.output(support.shell.run { python, "-c", script }), table.concat(ours))
  end)

  it("shows what the other objects are", function()
    for _, case in ipairs {
      { "range [-2, 5) on serial", kpl.range(-2, 5, { space = "serial" }) },
      { "mdrange [0, 2) x [1, 3)", kpl.mdrange({ 0, 1 }, { 2, 3 }) },
      { "team: league size 8, team size AUTO, vector length 1", kpl.team(8) },
      { "scratch: float, [0, 4) x [0, 2), level 1", kpl.scratch("float", { 4, 2 }, 1) },
      { "array(sum(int32), 16)", kpl.array(kpl.sum "int", 16) },
      { "struct body { double pos[3]; int32 id; }", kpl.struct("body", "double pos[3]; int id;") },
      { "const(uint8(4))", kpl.const(kpl.uint8(4)) },
      { "space serial", kpl.space "serial" },
      { "kpl.ALL", kpl.ALL },
    } do
      assert.equal(case[1], tostring(case[2]))
    end
    assert.matches("xorshift64", tostring(kpl.random_pool(1, { generator = "xorshift64" })))
  end)
end)

describe("an object", function()
  it("that a listener frees lasts until the call is over", function()
    local x, kinds = kpl.view("x", "double", 4), {}
    local listener = kpl.tools.listen(function(event)
      if event.kind == "begin_parallel_for" then x:free() end
      if event.kind ~= "deallocate" or event.name == "x" then kinds[#kinds + 1] = event.kind end
    end, { "kernels", "allocs" })
    kpl.parallel_for(4, { x = x }, "x(i) += 1;")
    listener:close()
    assert.same({ "begin_parallel_for", "end_parallel_for", "deallocate" }, kinds)
    raises(function() x:size() end, "'x' was freed")
    assert.equal('view "x" (freed)', tostring(x))
  end)

  it("that a listener takes out of the arguments is not collected under the kernel", function()
    local args = { x = kpl.view("taken", "double", 4) }
    local listener = kpl.tools.listen(function()
      args.x = nil
      collectgarbage()
    end, { "kernels" })
    assert.does_not.emit({ { kind = "deallocate", name = "taken" }, "end_parallel_for" }, function()
      kpl.parallel_for(4, args, "x(i) += 1;")
    end)
    listener:close()
  end)

  it("cannot be finalized from a listener", function()
    local listener = kpl.tools.listen(function() kpl.finalize() end, { "marks" })
    raises(function() kpl.tools.mark "now" end, "inside a listener")
    listener:close()
  end)

  it("keeps a policy's instance and index names alive", function()
    local policy = kpl.mdrange({ 0 }, { 101 }, { names = { ("n"):rep(50) }, space = kpl.space():new_instance() })
    collectgarbage()
    collectgarbage()
    assert.equal(5050, kpl.parallel_reduce(policy, {}, "acc += " .. ("n"):rep(50) .. ";"))
  end)

  it("that was collected raises when another object's finalizer uses it", function()
    local result = support.shell.script [[
      local kpl = require "kpl"
      local uses = {}
      local function finalizer()
        for _, use in ipairs(uses) do print((select(2, pcall(use)):match "this (.*) was collected")) end
        print(kpl.space "serial")
      end
      -- When the state closes, finalizers run from the newest to the oldest.
      Oldest = jit and newproxy(true) or setmetatable({}, { __gc = finalizer })
      getmetatable(Oldest).__gc = finalizer
      local v, pool, space = kpl.view("int", 1, { init = false }), kpl.random_pool(1), kpl.space "serial"
      local range = kpl.range(0, 1, { space = space:new_instance() })
      uses[1], uses[2] = function() return v[0] end, function() pool:state() end
      uses[3], uses[4] = function() space:fence() end, function() kpl.parallel_for(range, {}, "") end
    ]]
    assert.equal("view\npool\nspace\npolicy's space\nspace serial\n", support.shell.output(result))
  end)

  it("that is small does not pile up in a loop that drops many", function()
    local result = support.shell.script [[
      local v, most = require("kpl").view("double", 4, { init = false }), 0
      for _ = 1, 1e5 do
        v:sub(0)
        most = math.max(most, collectgarbage "count")
      end
      print(most)
    ]]
    assert.is_true(tonumber(support.shell.output(result)) < 1024)
  end)

  it("made in a coroutine is labelled with its line, and outlives it", function()
    local v, line = coroutine.wrap(function() return kpl.view("int", 2), debug.getinfo(1, "l").currentline end)()
    collectgarbage()
    assert.matches("objects_spec.lua:" .. line .. "$", v:label())
    assert.emits({ "deallocate" }, function() v:free() end)
  end)
end)

it("combine's order does not depend on the table's", function()
  local parts = {}
  for _, name in ipairs { "z", "m", "a", "q" } do parts[name] = kpl.sum "int" end
  assert.matches("a.*, m.*, q.*, z", tostring(kpl.combine(parts)))
end)

it("a warm launch allocates nothing in Lua", function()
  local args, options = { x = kpl.view("double", 4) }, { math = "strict" }
  local function launch() kpl.parallel_for(4, args, "x(i) += 1;", options) end
  if jit then jit.off() end
  collectgarbage "stop"
  local grown = math.huge
  for _ = 1, 3 do -- The interpreter may grow its stack once.
    local before = collectgarbage "count"
    for _ = 1, 100 do launch() end
    grown = math.min(grown, collectgarbage "count" - before)
  end
  collectgarbage "restart"
  if jit then jit.on() end
  assert.equal(0, grown)
end)
