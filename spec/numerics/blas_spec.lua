-- kpl.blas, against NumPy. KPL_RANDOM_SEED and KPL_RANDOM_CASES choose the random cases.
-- CI: cuda hip sanitizers

local blas = require "kpl.blas"
local cases = require "spec.numerics.cases"
local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

local function matrix(rows) return kpl.from_table("double", rows) end

local function probe() blas.gemm(matrix { { 0 } }, matrix { { 1 } }, matrix { { 1 } }) end
local it = support.it_if(it, pending, probe)

local function try_case(judge, seed)
  local random = support.random(seed)
  local function extent() return random:pick { 1, 1, 2, 3, 4, 5, 7, 9 } end
  local type, rank = random:pick(cases.types), random:integer(1, 3)
  local m, n, k, count = extent(), extent(), extent(), extent()
  local function operand(rows, columns, may_share)
    local is_batch = rank == 3 and not (may_share and random:chance(0.3))
    return cases.view(random, type, is_batch and { count, rows, columns } or { rows, columns })
  end
  local a = operand(m, k, true)
  local b = rank == 1 and cases.view(random, type, { k }) or operand(k, n, true)
  local c = rank == 1 and cases.view(random, type, { m }) or operand(m, n, false)
  local alpha, beta = random:pick { 1, -0.5 }, random:pick { 0, 0, 1, 2 }
  local turn = type:find "complex" and random:pick { 0, 3 } or 0
  local expected = ("(%g + %dj) * (%s @ %s) + %g * %s"):format(
    alpha, turn, judge:array(a), judge:array(b), beta, judge:array(c))
  local product = rank == 1 and blas.gemv or blas.gemm
  assert.equal(c, product(c, a, b, { alpha = turn ~= 0 and kpl.complex(alpha, turn) or alpha, beta = beta }))
  judge:expect(c, expected, ("seed %d: %s, rank %d, m %d, n %d, k %d"):format(seed, type, rank, m, n, k))
end

describe("a product", function()
  it("agrees with NumPy over types, batches, layouts and strides", function()
    local judge = cases.judge()
    for seed = cases.seed, cases.seed + cases.count - 1 do try_case(judge, seed) end
    local side = support.size(300, 10)
    local a, b = kpl.view("double", { side, side + 1 }), kpl.view("double", { side + 1, side + 2 }, { layout = "left" })
    kpl.fill_random(a, kpl.random_pool(1))
    kpl.fill_random(b, kpl.random_pool(2))
    local c = blas.gemm(kpl.view("double", { side, side + 2 }), a, b)
    judge:expect(c, judge:array(a) .. " @ " .. judge:array(b), "large")
    if not judge:decide() then pending "there is no Python with NumPy" end
  end)

  it("ignores the old result unless beta is given, and only scales it if there are no terms", function()
    local c, y = matrix { { 0 / 0 } }, matrix { 0 / 0 }
    assert.same({ { 6 } }, blas.gemm(c, matrix { { 2 } }, matrix { { 3 } }):to_table())
    assert.same({ 6 }, blas.gemv(y, matrix { { 2 } }, matrix { 3 }):to_table())
    local none = kpl.view("double", { 1, 0 })
    assert.same({ 12 }, blas.gemv(y, none, kpl.view("double", 0), { beta = 2 }):to_table())
    assert.same({ { 0 } }, blas.gemm(c, none, none:transpose()):to_table())
    assert.same({}, blas.gemm(none:transpose(), none:transpose(), c):to_table())
  end)

  it("is right when the result is an operand", function()
    local a = matrix { { 1, 2 }, { 3, 4 } }
    assert.same({ { 8, 12 }, { 18, 26 } }, blas.gemm(a, a, a, { beta = 1 }):to_table())
  end)

  it("runs in a graph as a barrier, which no fusion crosses", function()
    local a, x, y = matrix { { 0, 1 }, { 1, 1 } }, matrix { 0, 1 }, matrix { 0, 0 }
    local graph = kpl.graph(function()
      kpl.parallel_for(2, { x = x }, "x(i) += 1;")
      kpl.parallel_for(2, { x = x }, "x(i) -= 1;")
      blas.gemv(y, a, x)
      kpl.parallel_for(2, { x = x, y = y }, "x(i) = y(i);")
    end, { optimize = true })
    graph:launch(30)
    assert.same({ 832040, 1346269 }, x:to_table())
    assert.matches("it is not a plain launch", graph:explain())
  end)

  it("keeps its place on an instance, and follows every instance when it names none", function()
    local instance, a, b = kpl.space():new_instance(), matrix { { 1 } }, matrix { { 0 } }
    kpl.parallel_for(kpl.range(0, 1, { space = instance }), { a = a }, "a(0, 0) = 3;")
    blas.gemm(instance, b, a, a)
    blas.gemm(a, b, b)
    blas.gemm(instance, b, a, a)
    assert.same({ { 6561 } }, b:to_table())
  end)

  it("is a kernel to tools", function()
    local c = matrix { { 2 } }
    local events = kpl.tools.record(function() blas.gemm(c, c, c) end, { "kernels" })
    assert.same({ 2, "kpl.blas.gemm" }, { #events, events[1].name })
  end)

  it("refuses shapes and types that do not go together", function()
    local a, x = kpl.view("a", "double", { 2, 3 }), kpl.view("x", "double", 2)
    raises(function() blas.gemm(a, a, a) end, "{m, n}, {m, k} and {k, n}", "'a' is {2, 3}")
    raises(function() blas.gemv(x, a, x) end, "{m}, {m, n} and {n}", "'x' is {2}")
    raises(function() blas.gemv(x, a, kpl.view("f", "float", 3)) end, "'x' holds double", "'f' holds float")
    raises(function() blas.gemm(kpl.view("h", "half", { 1, 1 }), a, a) end, "'h' holds half")
    raises(function() blas.gemm(a, a, a, { gamma = 1 }) end, "gamma")
  end)
end)

describe("an instance's stream", function()
  it("is a GPU's own for each instance, and may be lent to another", function()
    local instance = kpl.space():new_instance()
    if not instance:is_gpu() then return assert.is_nil(instance:stream()) end
    assert.not_equal(kpl.space():stream(), instance:stream())
    assert.equal(instance:stream(), instance:new_instance({ stream = instance:stream() }):stream())
  end)
end)
