-- Listeners, and the events that a script raises itself.
-- One space is enough.
-- CI: sanitizers
local support = require "spec.support"
local kpl = require "kpl"
local tools, raises = kpl.tools, support.raises

local function add_one(x) kpl.parallel_for("add", 4, { x = x }, "x(i) += 1;") end

--- The events of `fn`, as one line of kinds and names.
local function story(fn, categories)
  local words = {}
  for n, event in ipairs(tools.record(fn, categories or { "regions", "sections", "marks", "kernels" })) do
    words[n] = event.kind .. (event.name and ":" .. event.name or "")
  end
  return table.concat(words, " ")
end

after_each(kpl.finalize)

describe("a listener", function()
  it("hears only its categories, until it is closed, even if nobody keeps its handle", function()
    local all, marks = {}, {}
    tools.listen(function(event) all[#all + 1] = event.name end)
    local listener = tools.listen(function(event) marks[#marks + 1] = event.name end, { "marks" })
    collectgarbage()
    tools.mark "a"
    tools.region("b", function() end)
    listener:close()
    listener:close()
    tools.mark "c"
    assert.same({ { "a", "b", "c" }, { "a" } }, { all, marks })
  end)

  it("may raise: the work is done, others hear both ends, and then the script gets the error", function()
    local x = kpl.view("x", "double", 4)
    local faulty = tools.listen(function(event) error("cannot " .. event.kind) end, { "kernels" })
    assert.equal("begin_parallel_for:add end_parallel_for", story(function()
      raises(function() add_one(x) end, "cannot begin_parallel_for")
    end))
    faulty:close()
    assert.view_equal(1, x)
  end)

  it("may launch a kernel and make views, which raises nothing", function()
    local x, count = kpl.view("x", "double", 4), kpl.view("count", "double", 4)
    local busy = tools.listen(function()
      add_one(count)
      kpl.view("passing", "double", 4):free()
      tools.region("inside", function() tools.mark "inside" end)
    end, { "kernels" })
    assert.equal("begin_parallel_for:add end_parallel_for", story(function() add_one(x) end))
    busy:close()
    assert.view_equal(2, count)
    assert.view_equal(1, x)
  end)

  it("leaves allocations paired, whether it makes one or frees one", function()
    local made
    assert.equal("allocate:raw deallocate:raw", story(function()
      local raw = kpl.malloc("raw", 8)
      local listener = tools.listen(function()
        made = kpl.view("made", "double", 4)
        kpl.free(raw)
      end, { "marks" })
      tools.mark "now"
      listener:close()
      made:free()
    end, { "allocs" }))
  end)

  it("may free the view of the launch that it hears", function()
    local x = kpl.view("x", "double", 4)
    local alias = x:sub(kpl.ALL)
    local listener = tools.listen(function() alias:free() end, { "kernels" })
    pcall(add_one, alias)
    listener:close()
    assert.view_equal(1, x)
  end)

  it("may close itself, and one that it starts hears no end without its beginning", function()
    local x, heard, first = kpl.view("x", "double", 4), {}, nil
    first = tools.listen(function(event)
      heard[#heard + 1] = "first " .. event.kind
      first:close()
      tools.listen(function(later) heard[#heard + 1] = "second " .. later.kind end, { "kernels" })
    end, { "kernels" })
    add_one(x)
    add_one(x)
    assert.same({ "first begin_parallel_for", "second begin_parallel_for", "second end_parallel_for" }, heard)
  end)

  it("cannot pop the script's region, or finalize kpl", function()
    tools.push_region "outer"
    local popper = tools.listen(function() tools.pop_region() end, { "marks" })
    raises(function() tools.mark "now" end, "listener", "region")
    popper:close()
    local ender = tools.listen(function() kpl.finalize() end, { "marks" })
    raises(function() tools.mark "now" end, "finalize")
    ender:close()
    assert.equal("pop_region", story(tools.pop_region))
  end)

  it("hears events from any coroutine, after its own has ended", function()
    local heard = {}
    coroutine.wrap(function() tools.listen(function(event) heard[#heard + 1] = event.name end) end)()
    collectgarbage()
    coroutine.wrap(function() tools.mark "there" end)()
    tools.mark "here"
    assert.same({ "there", "here" }, heard)
  end)

  it("ends with kpl.finalize", function()
    local count = 0
    local listener = tools.listen(function() count = count + 1 end, { "marks" })
    kpl.finalize()
    tools.mark "later"
    listener:close()
    assert.equal(0, count)
  end)

  it("needs a function and known categories", function()
    raises(function() tools.listen "print" end, "function")
    raises(function() tools.listen(print, { "kernel" }) end, "kernel", "kernels")
    raises(function() tools.record(print, "kernels") end, "categories")
  end)
end)

describe("a region", function()
  it("hands back the results of its function", function()
    assert.equal("push_region:phase mark:in pop_region", story(function()
      local a, b, c = tools.region("phase", function() return 1, tools.mark "in" or nil, 3 end)
      assert.same({ 1, nil, 3 }, { a, b, c })
    end))
  end)

  it("is popped when its function raises, with those left open inside it", function()
    local thrown = {}
    assert.equal("push_region:outer push_region:inner pop_region pop_region", story(function()
      local _, caught = pcall(tools.region, "outer", function()
        tools.push_region "inner"
        error(thrown)
      end)
      assert.equal(thrown, caught)
    end))
  end)

  it("is popped when a listener raises", function()
    tools.listen(function(event) error(event.kind) end, { "regions" })
    assert.equal("push_region:phase pop_region", story(function()
      raises(function() tools.region("phase", function() end) end, "push_region")
    end))
  end)

  it("cannot be popped with no push", function()
    assert.equal("", story(function() raises(function() tools.pop_region() end, "listeners_spec", "no region") end))
  end)
end)

describe("a section", function()
  it("keeps one id, and may overlap another", function()
    local events = tools.record(function()
      local a, b = tools.section "a", tools.section "b"
      a:start()
      b:start()
      a:stop()
      b:destroy()
    end)
    local a, b = events[1].id, events[2].id
    assert.are_not.equal(a, b)
    assert.same({
      { kind = "create_section", name = "a", id = a }, { kind = "create_section", name = "b", id = b },
      { kind = "start_section", id = a }, { kind = "start_section", id = b }, { kind = "stop_section", id = a },
      { kind = "stop_section", id = b }, { kind = "destroy_section", id = b },
    }, events)
  end)

  it("refuses a stop with no start, a second start, and any use once destroyed", function()
    local section = tools.section "part"
    raises(function() section:stop() end, "part", "not been started")
    section:start()
    raises(function() section:start() end, "part", "already")
    section:destroy()
    for _, method in ipairs { "start", "stop", "destroy" } do
      raises(function() section[method](section) end, "destroyed")
    end
  end)
end)

describe("kpl.tools", function()
  it("passes metadata on", function()
    assert.same({ { kind = "metadata", key = "mesh", value = "fine" } },
      tools.record(function() tools.metadata("mesh", "fine") end))
  end)

  it("decodes device ids as Kokkos numbers them", function()
    assert.same({ type = "cuda", device = 3, instance = 5 }, tools.identifier(2 * 2 ^ 24 + 3 * 2 ^ 17 + 5))
    assert.same({ 0, 2 ^ 24 }, { tools.device_id_root "serial", tools.device_id_root "openmp" })
    raises(function() tools.identifier(-1) end, "device id")
  end)

  it("stops recording when the function raises", function()
    raises(function() tools.record(function() error "inside" end) end, "inside")
    assert.equal("mark:a", story(function() tools.mark "a" end))
  end)
end)
