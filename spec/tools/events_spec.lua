-- Which events the engine's work raises, on the default space.
-- CI: cuda sanitizers
local support = require "spec.support"
local kpl = require "kpl"
local tools, space = kpl.tools, kpl.space()

local function kinds_of(events)
  return support.list(#events, function(n) return events[n + 1].kind end)
end

--- Demands exactly these kinds of event, and returns the events.
local function expect(categories, kinds, fn)
  collectgarbage()
  local events = tools.record(fn, categories)
  assert.same(kinds, kinds_of(events))
  return support.unpack(events)
end

describe("kernel events", function()
  local x = kpl.view("x", "double", 4)
  local bodies = { parallel_for = "x(i) += 1;", parallel_reduce = "acc += x(i);", parallel_scan = "acc += x(i);" }

  for pattern, body in pairs(bodies) do
    it("are one matched pair for a " .. pattern, function()
      local first, last = expect({ "kernels" }, { "begin_" .. pattern, "end_" .. pattern }, function()
        kpl[pattern]("work", 4, { x = x }, body)
      end)
      assert.same({ kind = "begin_" .. pattern, name = "work", device_id = space:device_id(), id = last.id }, first)
    end)
  end

  it("have a new id each time, and are named after the line by default", function()
    local line = debug.getinfo(1, "l").currentline + 2
    local events = tools.record(function()
      for _ = 1, 2 do kpl.parallel_for(4, { x = x }, bodies.parallel_for) end
    end, { "kernels" })
    assert.are_not.equal(events[1].id, events[3].id)
    assert.matches("events_spec.lua:" .. line .. "$", events[1].name)
  end)

  it("carry the id of the instance that runs them", function()
    local other = space:new_instance()
    local first = expect({ "kernels" }, { "begin_parallel_for", "end_parallel_for" }, function()
      kpl.parallel_for("there", kpl.range(0, 4, { space = other }), { x = x }, bodies.parallel_for)
    end)
    other:fence()
    assert.same({ type = space:name(), device = 0, instance = other:instance_id() }, tools.identifier(first.device_id))
    assert.are_not.equal(space:device_id(), first.device_id)
  end)

  it("come with no fence unless Lua is handed a value", function()
    local total = kpl.view("total", "double", {})
    assert.does_not.emit({ "begin_fence" }, function()
      kpl.parallel_for(4, { x = x }, bodies.parallel_for)
      kpl.parallel_scan(4, { x = x }, bodies.parallel_scan)
      kpl.parallel_reduce(4, { x = x }, bodies.parallel_reduce, { into = total })
    end)
    assert.emits({ "end_parallel_reduce", "begin_fence", "end_fence" }, function()
      kpl.parallel_reduce(4, { x = x }, bodies.parallel_reduce)
    end)
  end)

  it("are not raised by a launch that is refused", function()
    expect({ "kernels" }, {}, function() assert.is_false(pcall(kpl.parallel_for, 4, { x = x }, "x(i) = nonsense;")) end)
  end)

  it("are one parallel_for for a graph's replay, and none for its recording", function()
    local graph
    expect({ "kernels" }, {}, function()
      graph = kpl.graph(function()
        for _ = 1, 3 do kpl.parallel_for(4, { x = x }, bodies.parallel_for) end
      end)
    end)
    expect({ "kernels" }, { "begin_parallel_for", "end_parallel_for" }, function() graph:launch() end)
  end)
end)

describe("fence events", function()
  it("name the fence and its instance", function()
    local first, last = expect({ "fences" }, { "begin_fence", "end_fence" }, function() space:fence "mine" end)
    assert.same({ kind = "begin_fence", name = "mine", device_id = space:device_id(), id = last.id }, first)
    assert.matches("Unnamed Instance Fence", tools.record(function() space:fence() end)[1].name)
  end)

  it("give the root id for a global fence", function()
    local root = tools.device_id_root(space)
    assert.same({ type = space:name(), device = 0, instance = 0 }, tools.identifier(root))
    assert.emits({ { kind = "begin_fence", name = "all", device_id = root } }, function() kpl.fence "all" end)
    assert.matches("Unnamed Global Fence", tools.record(kpl.fence)[1].name)
  end)
end)

describe("memory events", function()
  it("report a view's label, size and address, and its end with the last handle", function()
    local view, part
    local got = expect({ "allocs" }, { "allocate" }, function()
      view = kpl.view("held", "float", 1000)
      part = view:sub { 1, 3 }
    end)
    assert.same({ kind = "allocate", name = "held", size = 4000, ptr = view:data(), memory = view:memory() }, got)
    expect({ "allocs" }, {}, function() view:free() end)
    got.kind = "deallocate"
    assert.same(got, expect({ "allocs" }, { "deallocate" }, function() part:free() end))
  end)

  it("report raw memory", function()
    local got, gone = expect({ "allocs" }, { "allocate", "deallocate" }, function()
      kpl.free(kpl.malloc("raw", 1000, "host"))
    end)
    assert.same({ "raw", 1000, "host", got.ptr }, { gone.name, gone.size, gone.memory, gone.ptr })
  end)

  it("report both sides of a copy, and nothing inside it", function()
    local to, from = kpl.view("to", "double", 5), kpl.view("from", "double", 5, { space = "host" })
    local first = expect({ "copies", "kernels" }, { "begin_deep_copy", "end_deep_copy" }, function()
      kpl.deep_copy(to, from)
    end)
    assert.same({ "to", to:memory(), "from", "host", 40 },
      { first.dst_name, first.dst_memory, first.src_name, first.src_memory, first.size })
  end)
end)

describe("compile events", function()
  it("come once, before the kernel's own, and tell whether the disk had it", function()
    local function launch()
      kpl.parallel_for("fresh", 4, { x = kpl.view("double", 4, { init = false }) }, "x(i) = 1;")
    end
    local kinds = { "begin_compile", "end_compile", "begin_parallel_for", "end_parallel_for" }
    expect({ "compiles", "kernels" }, kinds, launch)
    expect({ "compiles" }, {}, launch)
    kpl.finalize()
    local _, last = expect({ "compiles", "kernels" }, kinds, launch)
    assert.same({ kind = "end_compile", name = "fresh", cached = true }, last)
  end)
end)
