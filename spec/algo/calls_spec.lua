-- One space is enough.
-- CI: sanitizers
local kpl = require "kpl"
local support = require "spec.support"

local algo, raises = kpl.algo, support.raises

local function numbers(label) return kpl.from_table(label or "numbers", "double", { 1, 2, 3, 4, 5, 6 }) end

describe("an algorithm", function()
  it("refuses an output that is too short, before it writes", function()
    local v, short, long = numbers(), kpl.view("short", "double", 2), kpl.view("double", 6)
    raises(function() algo.copy(v, short) end, '"short"', "too short", "2", "6")
    raises(function() algo.copy_if(v, short, "x > 3") end, '"short"', "3 are needed")
    raises(function() algo.partition_copy(v, long, short, "x > 3") end, '"short"', "3 are needed")
    raises(function() algo.reduce_by_key(v, v, long, short) end, '"short"', "6 are needed")
    raises(function() algo.transform(v, short, long, "x + y") end, '"short"')
    assert.view_equal(0, short)
    assert.view_equal(0, long)
  end)

  it("takes an output that is just long enough for what is kept", function()
    local out = kpl.view("double", 3)
    assert.equal(3, algo.copy_if(numbers(), out, "x > 3"))
    assert.view_equal({ 4, 5, 6 }, out)
  end)

  it("refuses bad counts, indices, ranks and values", function()
    local v = numbers()
    raises(function() algo.fill_n(v, 7, 0) end, "calls_spec.lua", "kpl.algo.fill_n", "7", '"numbers"')
    raises(function() algo.shift_left(v, 7) end, "beyond")
    raises(function() algo.copy_n(v, -1, v) end, "negative")
    raises(function() algo.fill_n(v, 2.5, 0) end, "the count")
    raises(function() algo.rotate(v, 7) end, "index 7", "[0, 6)")
    raises(function() algo.fill(v:reshape { 2, 3 }, 0) end, "rank 2")
    raises(function() algo.fill(kpl.view("int8", 1), 300) end, "int8")
    raises(function() algo.fill(v) end, "the value")
    raises(function() algo.fill(v, 1, 2) end, "too many")
    raises(function() algo.copy(v, 3) end, "argument 2", "view")
    raises(function() algo.fill("serial", v, 1) end, "kpl.space")
    assert.view_equal(numbers(), v)
  end)

  it("refuses an overlap that it cannot handle", function()
    local v = numbers()
    local low, high = v:sub { 0, 4 }, v:sub { 2, 6 }
    raises(function() algo.reverse_copy(v, v) end, "overlaps")
    raises(function() algo.copy_if(low, high, "x > 3") end, "overlaps")
    raises(function() algo.swap_ranges(low, high) end, "overlaps")
    raises(function() algo.inclusive_scan(low, high) end, "overlaps", "very same")
    assert.view_equal(numbers(), v)
  end)

  it("copies between overlapping views as memmove does", function()
    local v = numbers()
    algo.copy(v:sub { 0, 4 }, v:sub { 2, 6 })
    assert.view_equal({ 1, 2, 1, 2, 3, 4 }, v)
  end)

  it("knows that two columns of a matrix do not overlap", function()
    local matrix = numbers():reshape { 3, 2 }
    algo.swap_ranges(matrix:sub(kpl.ALL, 0), matrix:sub(kpl.ALL, 1))
    assert.view_equal({ { 2, 1 }, { 4, 3 }, { 6, 5 } }, matrix)
  end)

  it("shows a bad expression, and none of our code", function()
    for _, expression in ipairs { "x > limt", "x >" } do
      local message = raises(function() algo.count_if(numbers(), expression) end, "calls_spec.lua", expression)
      assert.is_nil(message:find "kpl_hit")
    end
    raises(function() algo.count_if(numbers(), " ") end, "empty")
    raises(function() algo.count_if(numbers(), "x > 0", { x = 1 }) end, "name x")
    raises(function() algo.count_if(numbers(), "x > 0", { kpl_n = 1 }) end, "kpl_n")
  end)

  it("says that a team's version needs a team", function()
    raises(function() kpl.parallel_for(1, { v = numbers() }, "kpl_team_count(v, 1);") end, "needs a team policy")
  end)

  it("is left out of a kernel that does not name it", function()
    local folder = support.files.temporary()
    kpl.configure { dump_source = folder }
    finally(kpl.finalize)
    local function source_of(label, body)
      kpl.parallel_for(label, 1, { v = numbers() }, body)
      return support.files.read(folder .. "/" .. support.files.list(folder, label)[1])
    end
    assert.is_nil(source_of("plain", "v(0) = 1;"):find "define KPL_WITH")
    assert.is_truthy(source_of("counting", "v(0) = kpl_count(v, 1);"):find "define KPL_WITH")
  end)

  it("gives an expression over x the index i", function()
    local v = kpl.offset_view(numbers(), { -2 })
    assert.equal(0, algo.remove_if(v, "i >= 0"))
    algo.generate(v, "i * y", { y = 2 })
    assert.view_equal({ -4, -2, 0, 2, 4, 6 }, v)
  end)

  it("draws random numbers as a parallel_for does, but not in a test that may run twice", function()
    local v, expected = kpl.view("double", 9), kpl.view("double", 9)
    algo.generate(v, "kpl_rand_double(rng)", { rng = kpl.random_pool(1) })
    kpl.parallel_for(9, { v = expected, rng = kpl.random_pool(1) }, "v(i) = kpl_rand_double(rng);")
    assert.view_equal(expected, v)
    raises(function() algo.remove_if(v, "kpl_rand_double(rng) < x", { rng = kpl.random_pool(1) }) end, "random pool")
  end)

  it("runs on the space that it is given, under its own name, and announces no temporaries", function()
    local serial, v = kpl.space "serial", kpl.create_mirror_view_and_copy(numbers())
    local events = kpl.tools.record(function() algo.rotate(serial, v, 2) end, { "kernels", "allocs" })
    assert.equal(2, #events)
    assert.equal("kpl.algo.rotate", events[1].name)
    assert.equal("serial", kpl.tools.identifier(events[1].device_id).type)
  end)

  it("can be recorded in a graph, unless it needs a result or temporary memory", function()
    local v = numbers()
    kpl.graph(function() algo.for_each(v, "x *= 2") end):launch(3)
    raises(function() kpl.graph(function() algo.sort(v) end) end, "record")
    raises(function() kpl.graph(function() algo.count(v, 1) end) end, "record")
    assert.view_equal({ 8, 16, 24, 32, 40, 48 }, v)
  end)
end)

describe("a system", function()
  local function answering(answer, base) return kpl.system { count = function() return answer end, base = base } end

  it("gets itself and the operands, and returns what its function does", function()
    local v, got = numbers(), nil
    local system = kpl.system { find_if = function(...) got = { ... } return "a", "b" end }
    assert.same({ "a", "b" }, { algo.find_if(system, v, "x > 1") })
    assert.is_true(#got == 3 and rawequal(got[1], system) and rawequal(got[2], v) and got[3] == "x > 1")
  end)

  it("leaves other algorithms to its base, which may be a system or a space", function()
    local v = kpl.create_mirror_view_and_copy(numbers())
    local derived = kpl.system { base = answering(42, "serial") }
    assert.equal(42, algo.count(derived, v, 1))
    local events = kpl.tools.record(function() assert.equal(2, algo.find(derived, v, 3)) end, { "kernels" })
    assert.equal("serial", kpl.tools.identifier(events[1].device_id).type)
  end)

  it("takes the calls on a tagged view and its subviews, unless the call says where", function()
    local v = numbers()
    local tagged = kpl.retag(v, answering(42))
    assert.same({ 42, 42, 1 }, { algo.count(tagged, 1), algo.count(tagged:sub { 0, 2 }, 1), algo.count(v, 1) })
    assert.equal(1, algo.count(kpl.space(), tagged, 1))
    assert.equal(7, algo.count(answering(7), tagged, 1))
    assert.equal(1, algo.count(kpl.retag(tagged, nil), 1))
  end)

  it("is found on any operand, and two different ones are an error", function()
    local system = kpl.system { copy = function() return "mine" end }
    local from, to = numbers "from", kpl.view("to", "double", 6)
    assert.equal("mine", algo.copy(from, kpl.retag(to, system)))
    assert.equal("mine", algo.copy(kpl.retag(from, system), kpl.retag(to, system)))
    raises(function() algo.copy(kpl.retag(from, answering(1)), kpl.retag(to, system)) end, '"from"', '"to"', "tags")
    assert.view_equal(0, to)
  end)

  it("refuses what is not an algorithm, a function or a base", function()
    raises(function() kpl.system { cuont = print } end, "cuont")
    raises(function() kpl.system { count = 1 } end, "count", "function")
    raises(function() kpl.system { base = 1 } end, "base")
    raises(function() kpl.retag(numbers(), {}) end, "system")
  end)
end)
