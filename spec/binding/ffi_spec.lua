-- LuaJIT's FFI: compiled element access, cdata, and kpl.ffi. The loops run on Lua 5.4 too, to show that both agree.
-- CI: cuda

local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

local HOT = 300 -- Enough turns for the JIT to compile a loop.

local function on_host(label, element, shape, begins)
  return kpl.view(label, element, shape, { space = "host", begins = begins })
end

describe("a hot loop over elements", function()
  it("reads and writes what the engine does, through strides and begins", function()
    local m = on_host("m", "int32", { HOT, 3 }, { -7, 2 })
    for i = -7, HOT - 8 do m:set(i, 3, 2 * i) end
    local column, sum = m:sub(kpl.ALL, 4), 0
    for i = -7, HOT - 8 do column[i] = m:get(i, 3) + 1 end
    for i = -7, HOT - 8 do sum = sum + column[i] end
    assert.view_equal(support.list(HOT, function(n) return { 0, 2 * (n - 7), 2 * (n - 7) + 1 } end), m)
    assert.equal(HOT * (HOT - 1) - 13 * HOT, sum)
  end)

  it("stops at the first bad index or value, with the loop's line", function()
    local v, here = on_host("v", "uint8", HOT), "ffi_spec.lua:" .. debug.getinfo(1, "l").currentline + 1
    raises(function() for i = 0, HOT do v[i] = 1 end end, here, "'v'", tostring(HOT))
    raises(function() for i = HOT - 1, -1, -1 do assert(v[i] == 1) end end, "'v'", "-1")
    raises(function() for i = 0, HOT do v[i] = i end end, "'v'", "uint8", "256")
    assert.same({ 255, 1 }, { v[255], v[256] })
    for _, bad in ipairs { 0.5, 0 / 0, 2 ^ 32, -2 ^ 32, true } do
      raises(function() for i = 1, HOT do v[i < HOT and 0 or bad] = 1 end end, "'v'")
      raises(function() for i = 1, HOT do v:set(0, i < HOT and 1 or bad) end end, "'v'", "uint8")
    end
    local narrow = on_host("narrow", "float", 1)
    raises(function() for i = 1, HOT do narrow[0] = 1.5 ^ i end end, "narrow", "float")
  end)

  it("notices a free, a recording and a finalize", function()
    local v, w = on_host("v", "double", 4), on_host("w", "double", 4)
    local function loop(view, act)
      return function() for i = 1, HOT do view[0] = i; if i == HOT - 5 then act() end end end
    end
    raises(loop(v, function() v:free() end), "'v' was freed")
    raises(loop(w, function() kpl.graph(function() w[0] = 0 end) end), "record")
    raises(loop(w, kpl.finalize), "finalize")
  end)

  it("sees what a kernel wrote into pinned memory", function()
    local v = kpl.view("v", "double", 4, { space = "pinned" })
    for turn = 1, support.size(HOT, 80) do
      kpl.parallel_for(4, { x = v }, "x(i) += 1;")
      assert.equal(turn, v[3])
    end
  end)
end)

if not jit then
  it("Lua 5.4 says that cdata needs LuaJIT", function()
    raises(function() on_host("v", "double", 1):cdata() end, "LuaJIT")
    raises(function() require "kpl.ffi" end, "LuaJIT")
  end)
  return
end

local ffi = require "ffi"

describe("on LuaJIT", function()
  it("element access is compiled, with no call left in the loop", function()
    local v, m, endings = on_host("v", "double", HOT), on_host("m", "int16", { HOT, 2 }), {}
    local function watch(what, trace)
      if what == "stop" then endings[#endings + 1] = require("jit.util").traceinfo(trace).linktype end
    end
    v[0] = m:get(0, 0)
    jit.flush()
    jit.attach(watch, "trace")
    for i = 0, HOT - 1 do
      m:set(i, 1, i)
      v[i] = v[i] + m:get(i, 1)
    end
    jit.attach(watch)
    assert.matches("loop", table.concat(endings, " "))
    assert.not_matches("stitch", table.concat(endings, " "))
    assert.view_equal(support.list(HOT, tonumber), v)
  end)

  it("64-bit integers are numbers up to 2^53, and cdata beyond", function()
    local signed, unsigned, edge = on_host("s", "int64", 4), on_host("u", "uint64", 2), ffi.cast("int64_t", 2 ^ 53)
    signed[0], signed[1], signed[2], signed[3] = edge, edge + 1, -edge, -edge - 1
    unsigned[0], unsigned[1] = 7, ffi.new("uint64_t", 0) - 1
    local function spell(...) return ("%s"):rep(select("#", ...), " "):format(...) end
    local expected = "9.007199254741e+15 9007199254740993LL -9.007199254741e+15 -9007199254740993LL"
    assert.equal(expected, spell(signed[0], signed[1], signed[2], signed[3]))
    assert.equal(expected, spell(unpack(signed:to_table())))
    assert.equal("7 18446744073709551615ULL", spell(unsigned[0], unsigned[ffi.cast("int64_t", 1)]))
    raises(function() signed[0] = unsigned[1] end, "int64", "18446744073709551615")
    raises(function() unsigned[0] = -edge end, "uint64")
  end)

  it("cdata is a typed pointer, for structs too", function()
    local point = kpl.struct("tagged_point", "int8_t tag; double at[2];")
    local v = kpl.from_table(point, { { tag = 1, at = { 2, 3 } }, { tag = 4, at = { 5, 6 } } }, { space = "host" })
    v:cdata()[1].at[0] = v:cdata()[0].at[1]
    assert.same({ tag = 4, at = { 3, 6 } }, v[1])
    assert.is_true(ffi.istype("uint16_t *", on_host("v", "uint16", 1):cdata()))
  end)

  -- In a process of its own, since busted keeps whatever ffi.typeof is given.
  it("a wrapped array lives as long as any view of it", function()
    assert.equal("true\t3\nnil\n", support.shell.output(support.shell.script [[
      local alive = setmetatable({}, { __mode = "v" })
      local function wrap(array)
        alive[1] = array
        return require("kpl").wrap(array, "float", 4, { space = "host" }):sub { 2, 4 }
      end
      local tail = wrap(require("ffi").new("float[?]", 4, { 1, 2, 3, 4 }))
      for _ = 1, 3 do collectgarbage() end
      print(alive[1] ~= nil, tail[0])
      tail:free()
      for _ = 1, 3 do collectgarbage() end
      print(alive[1])
    ]]))
  end)

  it("wrap takes pointers, and refuses an array that is too short or no array", function()
    local array = ffi.new("int32_t[3]", 7, 8, 9)
    assert.view_equal({ 8, 9 }, kpl.wrap(array + 1, "int32", 2, { space = "host" }))
    raises(function() kpl.wrap(array, "int32", 4, { space = "host" }) end, "12 bytes")
    raises(function() kpl.wrap(ffi.new("int64_t", 8), "int32", 1, { space = "host" }) end, "pointer")
  end)

  it("kpl.ffi runs an engine through kpl.h", function()
    local C, made = require "kpl.ffi", ffi.new "struct { kpl_engine *engine[1]; const kpl_source *body[1]; }"
    assert.equal(kpl.version, ffi.string(C.kpl_version()))
    assert.equal(C.KPL_OK, C.kpl_engine_create(nil, made.engine))
    local engine, body, sum = made.engine[0], "acc += i;", ffi.new "double[1]"
    assert.equal(C.KPL_OK, C.kpl_source_create(engine, body, #body, nil, 0, made.body))
    local policy = ffi.new("kpl_policy", { size = ffi.sizeof "kpl_policy", hi = { 101, 0 } })
    local launch = ffi.new("kpl_launch", { size = ffi.sizeof "kpl_launch", policy = policy, body = made.body[0] })
    launch.result = sum
    assert.equal(C.KPL_OK, C.kpl_parallel_reduce(engine, launch))
    assert.same({ 5050, 101 }, { sum[0], tonumber(policy.hi[0]) })
    C.kpl_engine_destroy(engine)
  end)
end)
