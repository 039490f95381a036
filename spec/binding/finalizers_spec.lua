-- Lua code that runs in the middle of a call of kpl's, and frees what that call is using.
-- One space is enough.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"

--- Leaves an object behind whose finalizer calls `action`.
local function drop(action)
  if jit then
    getmetatable(newproxy(true)).__gc = action
  else
    setmetatable({}, { __gc = action })
  end
end

--- Calls `use` with a new view of ones, until `action` has been run by a finalizer in the middle of that call.
local function interrupt(action, use)
  for _ = 1, 200 do
    local view, inside, interrupted = kpl.view("u", "double", { 600, 600 }, { space = "serial" }), false, false
    kpl.deep_copy(view, 1)
    collectgarbage()
    drop(function()
      interrupted = inside
      if inside then action(view) end
    end)
    inside = true
    local result = use(view)
    inside = false
    if interrupted then return result, view end
  end
  error "the collector never ran during the call"
end

local function free(view) view:free() end

local function freed_by(action)
  local names = {}
  for _, event in ipairs(kpl.tools.record(action, { "allocs" })) do
    if event.kind == "deallocate" then names[#names + 1] = event.name end
  end
  return names
end

local uses = { to_table = function(view) return view:to_table()[600][600] end }

-- LuaJIT collects before an allocation, and so not because of this large one.
if not jit then
  uses["a reduction with a large result"] = function(view)
    local policy, sums = kpl.range(0, 1, { space = "serial" }), kpl.array(kpl.sum "double", 2e5)
    return kpl.parallel_reduce(policy, { u = view }, "acc[0] += u(599, 599);", sums)[1]
  end
end

describe("a finalizer", function()
  after_each(kpl.finalize)

  for name, use in pairs(uses) do
    it("frees a view only once " .. name .. " is done with it", function()
      local result, view = interrupt(free, use)
      assert.equal(1, result)
      support.raises(function() return view:size() end, "freed")
    end)

    it("finalizes kpl only once " .. name .. " is over", function()
      local result, view = interrupt(function() kpl.finalize() end, use)
      assert.equal(1, result)
      support.raises(function() return view:size() end, "finalize")
    end)
  end

  it("may do so from a coroutine of its own", function()
    assert.equal(1, (interrupt(function(view) coroutine.wrap(free)(view) end, uses.to_table)))
  end)

  it("gives the memory back before the next call allocates", function()
    kpl.configure { memory_limit = "1M" }
    local kept = kpl.view("uint8", 7e5)
    drop(function() kept:free() end)
    collectgarbage()
    assert.equal(7e5, kpl.view("uint8", 7e5):size())
  end)

  it("may store away a view that is itself about to be collected", function()
    local stored
    -- Finalizers run from the newest to the oldest, a few in each step. So the view's own comes long after the first.
    coroutine.wrap(function()
      local view = kpl.view("u", "double", { 600, 600 }, { space = "serial" })
      for _ = 1, 2000 do drop(function() end) end
      drop(function() stored = view end)
    end)()
    for _ = 1, 1e5 do
      if stored then break end
      collectgarbage "step"
    end
    assert.equal(0, stored:to_table()[600][600])
    support.raises(function() return stored:size() end, "collected")
  end)
end)

describe("a view that is freed", function()
  it("by a metamethod of the options outlasts the call", function()
    local view = kpl.from_table("double", { { 1, 2 } })
    local options = setmetatable({}, { __index = function() view:free() end })
    assert.equal("mdrange [0, 1) x [0, 2)", tostring(kpl.mdrange(view, options)))
    local ender = setmetatable({}, { __index = function() kpl.finalize() end })
    support.raises(function() kpl.view("double", 1, ender) end, "cannot finalize", "metamethod")
  end)

  it("while the script has stopped the collector goes at once", function()
    local view = kpl.view("early", "double", 1)
    collectgarbage()
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local heard = false
    local listener = kpl.tools.listen(function() heard = true end, { "allocs" })
    view:free()
    assert.is_true(heard)
    listener:close()
  end)

  it("inside a region goes at once", function()
    local view = kpl.view("early", "double", 1)
    collectgarbage()
    kpl.tools.region("outer", function() assert.same({ "early" }, freed_by(function() view:free() end)) end)
  end)
end)
