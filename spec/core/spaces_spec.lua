-- CI: cuda hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises, size = support.raises, support.size

local function add(space, v, amount)
  kpl.parallel_for(kpl.range(0, v:size(), { space = space }), { v = v, amount = amount }, "v(i) += amount;")
end

local function total(space, v)
  return kpl.parallel_reduce(kpl.range(0, v:size(), { space = space }), { v = v }, "acc += v(i);")
end

describe("a space", function()
  it("is the one that KPL_SPACE names, by default", function()
    assert.equal(os.getenv "KPL_SPACE" or kpl.spaces()[1], kpl.space():name())
  end)

  it("knows its facts", function()
    local gpus = {}
    for _, name in ipairs(kpl.spaces()) do
      local space = kpl.space(name)
      gpus[name] = space:is_gpu()
      assert.same({ name, 1, true }, { space:name(), space:instance_id(), space:concurrency() >= 1 })
    end
    assert.same({ false, false }, { gpus.serial, gpus.openmp })
    assert.not_equal(false, gpus.cuda)
    assert.not_equal(false, gpus.hip)
    assert.equal(1, kpl.space "serial":concurrency())
  end)

  it("that is not there is an error, and the next call works", function()
    raises(function() kpl.space "opencl" end, "opencl")
    raises(function() kpl.space "cuda:99" end, "cuda")
    raises(function() kpl.space "cuda:x" end, "cuda:x")
    raises(function() kpl.configure { space = "hip:99" }; kpl.space() end, "hip")
    kpl.finalize()
    assert.equal(3, total(nil, kpl.from_table("double", { 1, 2 })))
  end)

  it("may be given by name", function()
    local v = kpl.view("double", 10, { space = "serial" })
    add("serial", v, 2)
    assert.same({ "host", 20 }, { v:memory(), total("openmp", v) })
  end)

  it("runs on as many threads as it is told", function()
    finally(kpl.finalize)
    kpl.configure { threads = 5 }
    assert.equal(5, kpl.space "openmp":concurrency())
    raises(function() kpl.configure { threads = -1 } end, "threads")
    raises(function() kpl.configure { thread = 2 } end, "thread")
    assert.equal(5, kpl.space "openmp":concurrency())
  end)

  it("keeps every setting when one of several is refused", function()
    finally(kpl.finalize)
    local name = kpl.space():name()
    kpl.configure { threads = 5 }
    raises(function() kpl.configure { space = "serial", threads = 3, memory_limit = "plenty" } end, "plenty")
    assert.same({ name, 5 }, { kpl.space():name(), kpl.space "openmp":concurrency() })
  end)
end)

describe("an instance", function()
  it("has its space's name and an id of its own", function()
    local space = kpl.space()
    local a, b = space:new_instance(), space:new_instance()
    assert.same({ space:name(), space:is_gpu() }, { a:name(), a:is_gpu() })
    assert.is_true(a:instance_id() > 1 and b:instance_id() > 1 and a:instance_id() ~= b:instance_id())
  end)

  it("runs its launches and copies in order, beside other instances", function()
    local n, lanes = size(1e5, 1000), {}
    for k = 1, 3 do lanes[k] = { kpl.space():new_instance(), kpl.view("double", n), kpl.view("double", n) } end
    for _ = 1, 10 do
      for k, lane in ipairs(lanes) do
        add(lane[1], lane[2], k)
        kpl.deep_copy(lane[1], lane[3], lane[2])
      end
    end
    for k, lane in ipairs(lanes) do assert.equal(10 * k * n, total(lane[1], lane[3])) end
  end)

  it("needs no fence before a value is handed to Lua", function()
    local instance, v = kpl.space():new_instance(), kpl.view("double", 100)
    add(instance, v, 4)
    assert.equal(4, v[99])
    add(instance, v, 1)
    assert.view_equal(5, v)
  end)

  it("finishes what a listener queues during the wait for a value", function()
    if not kpl.space():is_gpu() then return pending "a CPU queues nothing" end
    local v = kpl.view("double", 10, { space = "pinned" })
    local listener = kpl.tools.listen(function() kpl.deep_copy(kpl.space(), v, 7) end, { "fences" })
    local during = v[0]
    listener:close()
    assert.same({ 7, 7 }, { during, v[0] })
  end)

  it("passes its work to another through a fence", function()
    local a, b, v = kpl.space():new_instance(), kpl.space():new_instance(), kpl.view("double", 1000)
    add(a, v, 1)
    a:fence()
    add(b, v, 2)
    kpl.fence()
    assert.equal(3000, total(a, v))
  end)

  it("finishes its work when it is collected", function()
    local v = kpl.view("double", 1000)
    add(kpl.space():new_instance(), v, 7)
    collectgarbage()
    collectgarbage()
    assert.view_equal(7, v)
  end)

  it("keeps a freed view's memory from the next view until its launches are done", function()
    local instance, n = kpl.space():new_instance(), size(1e6, 1000)
    local old = kpl.view("double", n)
    for _ = 1, 20 do add(instance, old, 1) end
    old:free()
    local new = kpl.view("double", n)
    instance:fence()
    assert.equal(0, total(nil, new))
  end)
end)

describe("memory", function()
  local gpu = kpl.space():is_gpu()

  it("reports its physical kind, and the default space reaches all but a GPU's host memory", function()
    for _, kind in ipairs { "device", "pinned", "managed" } do
      local v = kpl.view("double", 50, { space = kind })
      v[3] = 10
      add(nil, v, 1)
      assert.same({ gpu and kind or "host", 11, 60 }, { v:memory(), v[3], total(nil, v) })
    end
  end)

  if gpu then
    it("that the kernel's space cannot reach is an error that names the view", function()
      raises(function() add(nil, kpl.view("on the host", "double", 4, { space = "host" }), 1) end, "on the host")
      raises(function() add("openmp", kpl.view("on the device", "double", 4), 1) end, "on the device")
    end)

    it("that a GPU and the CPU share passes between their default instances with no fence", function()
      for _, kind in ipairs { "pinned", "managed" } do
        local v = kpl.view("double", 1000, { space = kind })
        for _ = 1, 3 do
          add(nil, v, 1)
          add("openmp", v, 10)
        end
        assert.equal(33000, total("serial", v))
      end
    end)
  end
end)

describe("finalize", function()
  it("makes older objects raise, and the next call starts afresh", function()
    local v, instance, pool = kpl.view("double", 4), kpl.space():new_instance(), kpl.random_pool(1)
    add(instance, v, 1)
    kpl.finalize()
    raises(function() return v[0] end, "finalize")
    raises(function() instance:fence() end, "finalize")
    raises(function() pool:state() end, "finalize")
    raises(function() add(nil, v, 1) end, "finalize")
    assert.equal(6, total(nil, kpl.from_table("double", { 1, 2, 3 })))
  end)
end)
