-- Every public function and method, called with wrong arguments. Each call is a good one with one thing spoiled.
-- One space is enough.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local unpack = support.unpack

local folder = support.files.temporary()
local function nothing() end

--- Objects of every class, and the arguments of a good call of each function.
local function good_calls()
  local v, m = kpl.from_table("v", "double", { 1, 2, 3, 4 }, { space = "host" }), kpl.view("m", "double", { 2, 2 })
  local pool, sum, space, info = kpl.random_pool(1), kpl.sum "double", kpl.space(), { type = "int64" }
  local objects = {
    view = v, pool = pool, space = space, graph = kpl.graph(nothing), progress = kpl.progress(1),
    listener = kpl.tools.listen(nothing, { "marks" }), section = kpl.tools.section "s",
  }
  objects["tuning context"] = kpl.tools.begin_context()
  local tensor = v:to_dlpack()
  kpl.from_dlpack(tensor) -- Gives it back in the end. The calls below never get to use it.
  local launch = { "label", 0, {}, "", { math = "strict" } }
  return objects, {
    view = { "v", "int", { 2 }, { layout = "left" } }, offset_view = { "v", "int", { { 0, 1 } }, { init = true } },
    from_table = { "v", "int", { 1 }, {} }, wrap = { v:data(), "double", 4, { space = "host" } },
    deep_copy = { v, v }, create_mirror = { v }, create_mirror_view = { v }, resize = { v, 2 },
    create_mirror_view_and_copy = { v, "host" }, malloc = { "p", 8, "host" }, free = { kpl.malloc("p", 8) },
    from_dlpack = { tensor }, expr = { "1" }, arange = { 0, 2, 1 }, linspace = { 0, 1, 2 },
    space = { "serial" }, fence = { "f" }, configure = { {} }, struct = { "s", "int a;", {} }, cast = { "int", 1 },
    const = { 1 }, range = { 0, 1, { chunk = 1 } }, mdrange = { { 0 }, { 1 }, { tile = { 1 } } }, team = { 1, 1, {} },
    scratch = { "int", 1, 0 }, library = { "", { use = {} } }, parallel_for = launch, parallel_reduce = launch,
    parallel_scan = launch, combine = { { a = sum } }, array = { sum, 2 }, graph = { nothing }, progress = { 1, "p" },
    reducer = { { type = "int", init = "acc = 0;", join = "acc += other;" } }, random_pool = { 1, {} },
    fill_random = { v, pool, 0, 1 }, system = { {} }, retag = { v, kpl.system {} }, save = { folder .. "/v.npy", v },
    load = { folder .. "/v.npy", {} }, save_png = { folder .. "/m.png", m, { min = 0 } },
    save_hdf5 = { folder .. "/v.h5", { v = v } }, load_hdf5 = { folder .. "/v.h5", "v", {} },
    save_npz = { folder .. "/v.npz", { v = v }, {} }, load_npz = { folder .. "/v.npz", "v", {} },
    save_csv = { folder .. "/m.csv", m, {} }, load_csv = { folder .. "/m.csv", {} },
    save_vtk = { folder .. "/m.vti", { cell = { m = m } } }, load_raw = { folder .. "/v.npy", "int8", 1, {} },
    listen = { nothing, { "marks" } },
    record = { nothing, { "marks" } }, region = { "r", nothing }, metadata = { "k", "v" }, device_id_root = { space },
    declare_input_type = { "i", info }, declare_output_type = { "o", info },
  }
end

local function methods_of(object)
  local index = getmetatable(object).__index
  if type(index) == "table" then return index end
  local methods, read = {}, support.files.read
  local definitions = read "lua/definitions/views.lua" .. read("lua/definitions/whole.lua"):gsub(" array:", " view:")
  for name in definitions:gmatch "\nfunction view:([%w_]+)" do methods[name] = object[name] end
  return methods
end

--- Sorted, so that a seed means the same on every run.
local function all_functions()
  local objects, calls = good_calls()
  local found = {}
  local function add(prefix, family, arguments_of)
    for name, member in pairs(family) do
      local entry = { name = prefix .. name, call = member, good = arguments_of(name) }
      if type(member) == "function" then found[#found + 1] = entry end
    end
  end
  for _, part in ipairs { "", "io", "tools" } do
    add(part .. ".", kpl[part] or kpl, function(name) return calls[name] or {} end)
  end
  add("algo.", kpl.algo, function() return { objects.view } end)
  for class, object in pairs(objects) do add(class .. ":", methods_of(object), function() return { object } end) end
  table.sort(found, function(a, b) return a.name < b.name end)
  return found, objects
end

local function check_error(name, succeeded, message)
  assert.message(name .. " took it").is_false(succeeded)
  assert.message(name .. " raised " .. tostring(message)).matches("^spec/binding/misuse_spec.lua:%d+: %S", message)
end

local function attempt(entry, arguments, count)
  return pcall(function() return (entry.call(unpack(arguments, 1, count))) end)
end

describe("every public function", function()
  after_each(kpl.finalize)

  it("refuses, in each place, a value that nothing takes", function()
    local functions = all_functions()
    assert.is_true(#functions > 170)
    for _, entry in ipairs(functions) do
      for place = 1, math.max(1, #entry.good) do
        for _, alien in ipairs { coroutine.create(nothing), io.stdout } do
          local arguments = { unpack(entry.good) }
          arguments[place] = alien
          check_error(("%s, argument %d,"):format(entry.name, place), attempt(entry, arguments, #arguments))
        end
      end
    end
  end)

  it("refuses an unknown key in each table but a launch's arguments", function()
    for _, entry in ipairs((all_functions())) do
      for place, argument in ipairs(entry.good) do
        local is_args = entry.name:find "parallel_" and type(entry.good[place + 1]) == "string"
        if type(argument) == "table" and not getmetatable(argument) and not is_args then
          local arguments, spoiled = { unpack(entry.good) }, { unheard_of = nothing }
          for key, value in pairs(argument) do spoiled[key] = value end
          arguments[place] = spoiled
          check_error(("%s, argument %d,"):format(entry.name, place), attempt(entry, arguments, #arguments))
        end
      end
    end
  end)

  it("answers seeded nonsense with a result or an error, and the engine still works", function()
    local random, stale = support.random(8), { kpl.view("int", 1), kpl.sum "int", kpl.space(), kpl.range(0, 1) }
    kpl.finalize()
    kpl.configure { memory_limit = "16M" }
    local freed, loop = kpl.view("int", 1), {}
    loop[1], loop.a = loop, loop
    freed:free()
    local functions, objects = all_functions()
    local nonsense = {
      false, true, -1, 0.5, 0 / 0, math.huge, 2 ^ 62, -2 ^ 63, 2 ^ 64, {}, { {} }, { -1, 2 ^ 62 }, loop,
      { 2 ^ 40, 2 ^ 40 }, { 1, 1, 1, 1, 1, 1, 1, 1, 1 }, { [2] = 1 }, { space = 1 }, { strides = { 2 ^ 62 } },
      { begins = { 2 ^ 63 - 1024 } }, objects.pool, objects.graph,
      { into = loop }, { use = loop }, { names = { 1 } }, "a\0b", kpl.ALL, kpl.AUTO, kpl.int8(1), kpl.team(0), freed,
      jit and require("ffi").new "int[1]" or 1, jit and require("ffi").typeof "int64_t" or 2,
      unpack(stale),
    }
    -- Left out: calls that would end the rest, and those that trust or hand out a pointer.
    local spared = { [".finalize"] = true, [".from_dlpack"] = true, ["view:free"] = true, ["view:to_dlpack"] = true }
    local refused = 0
    for _, entry in ipairs(functions) do
      for _ = 1, spared[entry.name] and 0 or 60 do
        local arguments, count = { unpack(entry.good) }, #entry.good + random:integer(0, 2)
        for place = #entry.good + 1, count do arguments[place] = random:pick(nonsense) end
        -- An algorithm with a good view would compile a kernel.
        local place = entry.name:find "^algo" and 1 or random:integer(1, math.max(1, count))
        arguments[place] = random:chance(0.9) and random:pick(nonsense) or nil
        local compiles = entry.name:find "^.parallel_" and place <= 3 or entry.name == "graph:launch"
        if not compiles then
          local succeeded, message = attempt(entry, arguments, math.max(count, place))
          if not succeeded then check_error(entry.name, succeeded, message) end
          refused = refused + (succeeded and 0 or 1)
        end
      end
    end
    assert.is_true(refused > 9000)
    assert.view_equal({ 5, 6 }, kpl.from_table("int", { 5, 6 }))
  end)
end)
