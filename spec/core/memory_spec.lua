-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises, size = support.raises, support.size

local MIB = 2 ^ 20

local function settle()
  collectgarbage()
  kpl.fence()
end

describe("the collector", function()
  it("feels the size of views, so a loop that drops them stays flat", function()
    local live, most = 0, 0
    local listener = kpl.tools.listen(function(event)
      live = live + (event.kind == "allocate" and event.size or -event.size)
      most = math.max(most, live)
    end, { "allocs" })
    for _ = 1, size(300, 25) do kpl.view("int8", 32 * MIB, { init = false }) end
    listener:close()
    assert.is_true(most <= 512 * MIB, most)
  end)
end)

describe("a memory limit", function()
  before_each(function()
    kpl.finalize()
    kpl.configure { memory_limit = "4M" }
  end)
  teardown(kpl.finalize)

  it("lets views fill it exactly, and counts a freed view no more", function()
    local a, b = kpl.view("int8", 3 * MIB), kpl.view("int8", MIB)
    raises(function() kpl.view("int8", 1) end, "limit")
    raises(function() kpl.malloc("raw", 1) end, "limit")
    b:free()
    assert.equal(MIB, kpl.view("int8", MIB):size())
    assert.equal(0, a[0])
  end)

  it("collects unreachable views before it refuses", function()
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    for n = 1, 20 do assert.equal(0, kpl.view("int8", 3 * MIB)[n]) end
  end)

  it("gives the request and the largest live views when it refuses", function()
    local held = { kpl.view("pressure", "int8", 2 * MIB), kpl.view("density", "int8", MIB) }
    local message = raises(function() kpl.view("velocity", "int8", 1.5 * MIB) end, "velocity", "1.5")
    assert.matches("pressure.*density", message)
    assert.equal(0, held[1][0])
  end)

  it("leaves room for a reduction and a scan over views that fill it", function()
    local n = 4 * MIB / 8
    local v = kpl.view("double", n)
    kpl.parallel_scan(size(n, 100), { v = v }, "acc += 1; if (final) v(i) = acc;")
    assert.equal(5050, kpl.parallel_reduce(100, { v = v }, "acc += v(i);"))
  end)

  it("spoils no other pool of a graph when it refuses the key of one", function()
    local v = kpl.view("double", 4 * MIB / 8 - 1):sub { 0, 4 }
    kpl.graph(function()
      kpl.fill_random(v, kpl.random_pool(1))
      raises(function() kpl.fill_random(v, kpl.random_pool(2)) end, "limit")
    end):launch()
    local replayed = v:to_table()
    kpl.fill_random(v, kpl.random_pool(1))
    assert.view_equal(replayed, v)
  end)

  it("is set by --memory-limit, and must be a size", function()
    raises(function() kpl.configure { memory_limit = "plenty" } end, "plenty")
    local result = support.shell.kpl { "--space", "serial", "--memory-limit", "1K", "-e", [[
      local kpl = require "kpl"
      io.write(kpl.view("int8", 1024):size())
      kpl.view("more", "int8", 1025)
    ]] }
    assert.same({ 1, "1024" }, { result.status, result.stdout })
    assert.matches("more", result.stderr)
  end)
end)

describe("large host views that are freed", function()
  it("go back at once, unless a loop asks for their size again; and those that are kept make way for others", function()
    if support.sanitized then return pending "the sanitizer has memory of its own" end
    assert.equal("0\t1\ttrue\t2\ttrue\n", support.shell.output(support.shell.script [[
      local kpl = require "kpl"
      local function make(share) return kpl.view("uint8", math.floor(share * 2 ^ 26), { space = "host" }) end
      local function size() return io.open("/proc/self/status"):read("*a"):match "VmSize:%s*(%d+)" / 2 ^ 16 end
      make(0.1):free()
      local before = size()
      local function held() return math.floor(size() - before + 0.5) end
      make(1):free()
      local after_one, second = held(), make(1.01)
      local place = second:data()
      second:fill(7):free()
      local after_two, third = held(), make(1.02)
      local is_reused, is_zero = math.abs(tostring(third:data()):match "0x%x+" - tostring(place):match "0x%x+") < 4096,
        third[5] == 0
      third:free()
      local other = make(2)
      print(after_one, after_two, is_reused, held(), is_zero and other[0] == 0)]]))
  end)

  for _, limit in ipairs { "-v", "-d" } do
    it("leave room for other memory under ulimit " .. limit, function()
      if support.sanitized then return pending "the sanitizer has memory of its own" end
      local script = support.files.temporary() .. "/script.lua"
      support.files.write(script, [[
        local kpl = require "kpl"
        local function make(mebibytes) return kpl.view("uint8", mebibytes * 2 ^ 20, { init = false }) end
        for _ = 1, 3 do make(600):free() end
        local small = {}
        for n = 1, 600 do small[n] = make(1) end
        print(#small)]])
      local limited = ('ulimit %s 1000000 && exec "$@"'):format(limit)
      local result = support.shell.run { "sh", "-c", limited, "sh", support.shell.command, "--space", "serial", script }
      assert.equal("600\n", support.shell.output(result))
    end)
  end
end)

describe("a launch on a full GPU", function()
  it("draws nothing if it is refused, and is still waited for if the collector makes room", function()
    if not (support.small and kpl.space():is_gpu()) then return pending "only a simulated GPU is easily filled" end
    assert.equal("false true 2", support.shell.output(support.shell.script([[
      local kpl = require "kpl"
      local pool, count = kpl.random_pool(1), kpl.view("int", 1, { space = "pinned" })
      local function run(bytes)
        local args = { count = count, rng = pool, room = kpl.scratch("int8", bytes, 1) }
        kpl.parallel_for(kpl.team(1, 1), args, "count(0)++; room(0) = kpl_rand_int32(rng);")
      end
      run(1)
      local state, held = pool:state(), { kpl.view("int8", 12e6) }
      io.write(tostring((pcall(run, 8e6))), " ", tostring(pool:state() == state), " ")
      collectgarbage "stop"
      held[2] = kpl.view("int8", 1, { space = "pinned" })
      held = nil
      run(8e6)
      io.write(count[0])
    ]], { env = { KPL_SIM_MEMORY = 16000000 } })))
  end)
end)

describe("the process's memory stays flat", function()
  --- `work(n)` runs for each n up to `count` to warm up, and then again. A backlog of garbage or of queued work would
  --- hide a small leak, so there is never much of either.
  local function assert_flat(count, work)
    if support.sanitized then return pending "the sanitizer holds freed memory back, and finds leaks itself" end
    local resident = support.list(2, function()
      for n = 1, count do
        work(n)
        if n % (count / 50) == 0 then settle() end
      end
      return 1024 * tonumber(support.files.read "/proc/self/status":match "VmRSS:%s*(%d+)")
    end)
    assert.is_true(resident[2] - resident[1] < MIB, resident[2] - resident[1])
  end

  it("over many launches", function()
    local v, done = kpl.view("double", 1), 0
    assert_flat(size(1e5, 500), function(n)
      kpl.parallel_for("tick " .. done, 1, { v = v, amount = 1 }, "v(i) += amount;")
      done = done + 1
      if n % 100 == 0 then assert.equal(done, kpl.parallel_reduce(1, { v = v }, "acc += v(i);")) end
    end)
  end)

  it("over many views, policies, reducers and pools made and dropped", function()
    assert_flat(size(5e4, 500), function(n)
      kpl.mdrange(kpl.view("double", 1 + n % 100):sub { 0, 1 })
      kpl.array(kpl.sum "int", 4)
      kpl.random_pool(n)
    end)
  end)
end)
