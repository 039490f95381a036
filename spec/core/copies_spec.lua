-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises, unpack = support.list, support.raises, support.unpack
local ALL = kpl.ALL

local function counting(n, options) return kpl.from_table("int", list(n, function(i) return i end), options) end

describe("deep_copy", function()
  it("goes between every pair of memories and layouts", function()
    local rows, columns = 37, 70
    local values = list(rows, function(i) return list(columns, function(j) return 100 * i + j end) end)
    local kinds = {}
    for _, memory in ipairs { "host", "device", "pinned", "managed" } do
      kinds[#kinds + 1] = { space = memory }
      kinds[#kinds + 1] = { space = memory, layout = "left", begins = { -3, 2 } }
      kinds[#kinds + 1] = { space = memory, strides = { 2 * columns + 1, 2 } }
    end
    for _, from in ipairs(kinds) do
      local source = kpl.from_table("int", values, from)
      for _, to in ipairs(kinds) do
        local target = kpl.view("int", { rows, columns }, to)
        kpl.deep_copy(target, source)
        assert.view_equal(values, target)
      end
    end
  end)

  it("fills with a scalar, and touches nothing between the elements", function()
    for type, value in pairs { int8 = -3, int = 123456, double = 0.1 } do
      local v = kpl.view(type, 7)
      kpl.deep_copy(v:sub { 1, 7, 2 }, value)
      assert.view_equal({ 0, value, 0, value, 0, value, 0 }, v)
    end
  end)

  it("keeps the sign of a zero that it fills with", function()
    local v = kpl.view("double", 3)
    kpl.deep_copy(v, -1 / math.huge)
    assert.equal("8000000000000000", support.bits.double(v[2]))
  end)

  it("acts like memmove where the views overlap", function()
    local n = support.size(300000, 3000)
    local v = counting(n)
    kpl.deep_copy(v:sub { 1, n }, v:sub { 0, n - 1 })
    assert.view_equal(list(n, function(i) return math.max(i - 1, 0) end), v)
    kpl.deep_copy(v:sub { 0, n - 1 }, v:sub { 1, n })
    assert.view_equal(list(n, function(i) return math.min(i, n - 2) end), v)

    local square = counting(9):reshape { 3, 3 }
    kpl.deep_copy(square, square:transpose())
    assert.view_equal({ { 0, 3, 6 }, { 1, 4, 7 }, { 2, 5, 8 } }, square)
  end)

  it("sees the host's values as they were when it was called", function()
    for _, memory in ipairs { "host", "pinned" } do
      local from, to = counting(3, { space = memory }), kpl.view("int", 3)
      kpl.deep_copy(to, from)
      from[1] = 99
      assert.view_equal({ 0, 1, 2 }, to)
    end
  end)

  it("handles rank 0, rank 8 and empty views", function()
    local cell = kpl.view("int", {})
    kpl.deep_copy(cell, counting(5):sub(3))
    assert.equal(3, cell:get())
    local deep = counting(256):reshape { 2, 2, 2, 2, 2, 2, 2, 2 }
    local turned = kpl.view("int", deep:shape(), { layout = "left" })
    kpl.deep_copy(turned, deep)
    assert.same({ 128 + 2, 1 }, { turned:get(1, 0, 0, 0, 0, 0, 1, 0), turned:get(0, 0, 0, 0, 0, 0, 0, 1) })
    assert.has_no.errors(function() kpl.deep_copy(kpl.view("int", { 0, 3 }), kpl.view("int", { 0, 3 })) end)
  end)

  it("refuses other extents, types or values, names both views, and changes nothing", function()
    local to = kpl.from_table("target", "int", { 1, 2, 3 })
    raises(function() kpl.deep_copy(to, kpl.view("source", "int", 4)) end, "target", "source", "3", "4")
    raises(function() kpl.deep_copy(to, kpl.view("source", "int", { 3, 1 })) end, "target", "source")
    raises(function() kpl.deep_copy(to, kpl.view("source", "float", 3)) end, "target", "source", "float")
    raises(function() kpl.deep_copy(to, 2 ^ 40) end, "int32")
    assert.view_equal({ 1, 2, 3 }, to)
  end)
end)

describe("a large copy between host memory and the default space", function()
  local n = 2 ^ 20 + 12345 -- enough ints for four pinned pieces, and a short fifth
  local function number(v, start, space)
    kpl.parallel_for(kpl.range(0, n, { space = space }), { v = v, start = start }, "v(i) = start + i;")
  end
  local function is_numbered(v, start, space)
    local policy = kpl.range(0, n, { space = space })
    return kpl.parallel_reduce(policy, { v = v, start = start }, "acc += v(i) != start + i;") == 0
  end
  local function views() return kpl.view("int", n + 2, { space = "host" }), kpl.view("int", n) end

  it("follows queued work, takes the host's values at once, and touches nothing else", function()
    local whole, device = views()
    local host, instance = whole:sub { 1, n + 1 }, kpl.space():new_instance()
    number(device, 7, instance)
    kpl.deep_copy(instance, host, device)
    instance:fence()
    assert.is_true(is_numbered(host, 7, "serial"))
    assert.same({ 0, 0 }, { whole[0], whole[n + 1] })
    number(device, 8)
    kpl.deep_copy(kpl.space(), device, host)
    number(host, 9, "serial")
    assert.is_true(is_numbered(device, 7))
  end)

  it("can be recorded, and follows a graph that writes the host's side", function()
    local whole, device = views()
    local host, other = whole:sub { 0, n }, kpl.view("int", n)
    local graph = kpl.graph(function() kpl.deep_copy(kpl.space(), host, device) end)
    number(device, 3)
    graph:launch()
    kpl.deep_copy(kpl.space(), other, host)
    assert.is_true(is_numbered(other, 3))
  end)

  it("needs no room under the memory limit", function()
    kpl.finalize()
    finally(kpl.finalize)
    local whole, device = views()
    kpl.configure { memory_limit = 8 * n + 1000 }
    number(device, 5)
    kpl.deep_copy(whole:sub { 0, n }, device)
    assert.is_true(is_numbered(whole, 5, "serial"))
  end)
end)

-- The model of a view is its shape, its begins, and `cells`: nested lists of tables that each hold one value. Views of
-- the same memory share those tables, so the model knows nothing of strides.
describe("random chains of subviews, transposes and copies", function()
  local function build(shape, cell_at, index)
    index = index or {}
    if #index == #shape then return cell_at(index) end
    return list(shape[#index + 1], function(i)
      index[#index + 1] = i
      local part = build(shape, cell_at, index)
      index[#index] = nil
      return part
    end)
  end

  local function at(nested, index)
    for _, i in ipairs(index) do nested = nested[i + 1] end
    return nested
  end

  local function values(model) return build(model.shape, function(index) return at(model.cells, index).value end) end

  local function fresh(random)
    local shape = random:integers(random:integer(1, 4), 3, 5)
    local model = { shape = shape, begins = random:integers(#shape, -3, 3) }
    model.cells = build(shape, function() return { value = random:integer(1, 1e6) } end)
    model.view = kpl.from_table("int", values(model), {
      begins = model.begins,
      layout = random:pick { "right", "left" },
      space = random:pick { "device", "device", "host", "pinned" },
    })
    return model
  end

  local function transposed(random, from)
    local order = random:shuffle(list(#from.shape, function(d) return d end))
    local model = { view = from.view:transpose(order), shape = {}, begins = {} }
    for d, old in ipairs(order) do model.shape[d], model.begins[d] = from.shape[old + 1], from.begins[old + 1] end
    model.cells = build(model.shape, function(index)
      local source = {}
      for d, old in ipairs(order) do source[old + 1] = index[d] end
      return at(from.cells, source)
    end)
    return model
  end

  --- With `shape`, the part has that shape. `from` is then at least as large in each of its first dimensions.
  local function part(random, from, shape)
    local model, picks, rules = { shape = {}, begins = {} }, {}, {}
    for d, extent in ipairs(from.shape) do
      local count = shape and shape[d] or not shape and random:chance(0.8) and random:integer(1, extent)
      local step = count and count > 1 and random:integer(1, math.floor((extent - 1) / (count - 1))) or 1
      local span = count and (count - 1) * step + 1 or 1
      local first = random:integer(0, extent - span)
      local lo = from.begins[d] + first
      picks[d] = not count and lo or count == extent and random:chance(0.7) and ALL or { lo, lo + span, step }
      if count then
        table.insert(model.shape, count)
        table.insert(model.begins, picks[d] == ALL and lo or 0)
      end
      rules[d] = { first = first, step = step, kept = count and #model.shape }
    end
    model.view = from.view:sub(unpack(picks))
    model.cells = build(model.shape, function(index)
      local source = {}
      for d, rule in ipairs(rules) do source[d] = rule.first + (rule.kept and index[rule.kept] * rule.step or 0) end
      return at(from.cells, source)
    end)
    return model
  end

  local function copy(random, a, b)
    local shape = list(math.min(#a.shape, #b.shape), function(d)
      local most = math.min(a.shape[d + 1], b.shape[d + 1])
      return random:integer(math.ceil(most / 2), most)
    end)
    local to, from = part(random, a, shape), part(random, b, shape)
    local before = values(from)
    kpl.deep_copy(to.view, from.view)
    build(shape, function(index) at(to.cells, index).value = at(before, index) end)
  end

  local function fill(random, model)
    local value = random:integer(-99, 0)
    kpl.deep_copy(model.view, value)
    build(model.shape, function(index) at(model.cells, index).value = value end)
  end

  it("agree with a plain Lua model", function()
    for seed = 1, support.size(150, 40) do
      local random = support.random(seed)
      local models = { fresh(random), fresh(random) }
      for _ = 1, 12 do
        local model, action = random:pick(models), random:integer(1, 8)
        if action <= 2 then
          table.insert(models, part(random, model))
        elseif action <= 4 then
          table.insert(models, transposed(random, model))
        elseif action <= 7 then
          copy(random, model, random:pick(models))
        else
          fill(random, part(random, model))
        end
      end
      for _, model in ipairs(models) do
        local view = model.view
        local begins = list(view:rank(), function(d) return (view:bounds(d)) end)
        assert.same({ model.shape, model.begins }, { view:shape(), begins }, "seed " .. seed)
        assert.same(values(model), view:to_table(), "seed " .. seed)
      end
    end
  end)
end)
