-- kpl.fft, against NumPy: by the space's library, and with `same_bits`, whose bits spec/core/same_bits_spec.lua pins.
-- KPL_RANDOM_SEED and KPL_RANDOM_CASES choose the random cases.
-- CI: cuda hip sanitizers

local cases = require "spec.numerics.cases"
local fft = require "kpl.fft"
local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

local function probe() fft.plan(kpl.view("double", 2)):forward(kpl.view("double", 2)) end
local it_with_library = support.it_if(it, pending, probe)

local function assert_close(expected, view)
  assert.equal(#expected, view:size())
  for n, x in ipairs(view:to_table()) do assert.near(expected[n], x, 1e-12 * (1 + math.abs(x))) end
end

local function try_case(judge, make_plan, seed)
  local random = support.random(seed)
  local type, rank = random:pick(cases.types), random:integer(1, support.size(4, 3))
  local shape = support.list(rank, function() return random:pick { 1, 2, 3, 4, 5, 6, 8, 9 } end)
  local axes = random:shuffle(support.list(rank, function(d) return d end))
  if random:chance(0.5) then table.sort(axes) end
  for _ = random:integer(1, math.min(rank, 3)) + 1, rank do table.remove(axes, 1) end
  local is_real, half, lengths = not type:find "complex", { support.unpack(shape) }, {}
  if is_real then half[axes[#axes] + 1] = math.floor(shape[axes[#axes] + 1] / 2) + 1 end
  for n, axis in ipairs(axes) do lengths[n] = shape[axis + 1] end

  local signal = cases.view(random, type, shape)
  local plan, given = make_plan(signal, { axes = axes, estimate = seed % 16 ~= 0 }), judge:array(signal)
  local in_place = not is_real and random:chance(0.25)
  local complex = ({ float = "complex64", double = "complex128" })[type] or type
  local spectrum = in_place and signal or cases.view(random, complex, half)
  local back = in_place and signal or cases.view(random, type, shape)
  local about = ("seed %d: %s {%s}, axes {%s}"):format(seed, type, table.concat(shape, ", "), table.concat(axes, ", "))
  local expected = ("np.fft.%sfftn(%s, [%s], [%s])"):format(is_real and "r" or "", given, table.concat(lengths, ","),
    table.concat(axes, ","))
  plan:forward(signal, spectrum)
  if in_place then judge:expect(spectrum, expected, about .. ", forward") end
  plan:inverse(spectrum, back)
  judge:expect(back, given, about .. ", inverse")
  if in_place then return end
  judge:expect(spectrum, expected, about .. ", forward, and kept by the inverse")
  judge:expect(signal, given, about .. ", the source")
end

local function specs_of_either_way(it, make_plan, case_count)
  it("agrees with NumPy over types, axes, layouts and strides, and keeps its source", function()
    local judge = cases.judge()
    for seed = cases.seed, cases.seed + case_count - 1 do try_case(judge, make_plan, seed) end
    if not judge:decide() then pending "there is no Python with NumPy" end
  end)

  it("agrees with NumPy on a grid that takes many threads, and makes its results if need be", function()
    local judge, u = cases.judge(), kpl.view("double", support.size({ 96, 250 }, { 6, 10 }))
    kpl.fill_random(u, kpl.random_pool(1))
    local plan = make_plan(u, { axes = { 0, -1 }, estimate = true })
    local spectrum = plan:forward(u)
    judge:expect(spectrum, ("np.fft.rfft2(%s)"):format(judge:array(u)), "forward")
    judge:expect(plan:inverse(spectrum), judge:array(u), "inverse")
    if not judge:decide() then pending "there is no Python with NumPy" end
  end)

  it("is right when its views overlap", function()
    local z = kpl.from_table("complex128", { 1, 2, 3, 4, 0 })
    make_plan(z:sub { 0, 4 }):forward(z:sub { 0, 4 }, z:sub { 1, 5 })
    assert_close({ 1, 10, -2, -2, -2 }, z:field("re"))
    assert_close({ 0, 0, 2, 0, -2 }, z:field("im"))
  end)

  it("runs in a graph, between launches, after its plan and its workspace have gone", function()
    local u, hat = kpl.from_table("double", { 1, 2, 3, 4 }), kpl.view("complex128", 3)
    local graph = kpl.graph(function()
      local plan = make_plan(u)
      kpl.parallel_for(4, { u = u }, "u(i) += 1;")
      plan:forward(u, hat)
      kpl.parallel_for(3, { hat = hat }, "hat(i) = hat(i) * 2.0;")
      plan:inverse(hat, u)
      kpl.parallel_for(4, { u = u }, "u(i) -= 1;")
      kpl.parallel_for(4, { u = u }, "u(i) -= 1;")
    end, { optimize = true, discard = { hat } })
    assert_close({ 1, 2, 3, 4 }, u)
    local large = kpl.view("double", { 200, 4 })
    make_plan(large, { axes = { 0 }, estimate = true }):forward(large)
    collectgarbage()
    graph:launch(20)
    assert_close({ 2 ^ 20, 2 ^ 21, 3 * 2 ^ 20, 2 ^ 22 }, u)
  end)

  it("serves two instances with one plan, and follows their work when it names none", function()
    local u, v = kpl.from_table("double", { 1, 2, 3, 4 }), kpl.from_table("double", { 1, 1, 1, 1 })
    local plan, first, second = make_plan(u), kpl.space():new_instance(), kpl.space():new_instance()
    local u_hat, v_hat = plan:forward(first, u), plan:forward(second, v)
    assert_close({ 1, 1, 1, 1 }, plan:inverse(v_hat))
    assert_close({ 10, -2, -2 }, u_hat:field("re"))
  end)
end

local function plan_with_same_bits(like, opts)
  return fft.plan(like, { axes = opts and opts.axes, same_bits = true })
end

describe("a Fourier transform by a library", function() specs_of_either_way(it_with_library, fft.plan, cases.count) end)

describe("a Fourier transform with the same bits", function()
  -- Each new kind of case compiles kernels.
  specs_of_either_way(it, plan_with_same_bits, math.ceil(cases.count / 6))

  it("agrees with NumPy at every length, whatever its factors", function()
    local judge, pool = cases.judge(), kpl.random_pool(2)
    local lengths = support.size({ 64, 97, 202, 1001, 1024, 2 * 509, 4099, 30030 }, { 17, 34 })
    for n = 1, support.size(40, 4) do lengths[#lengths + 1] = n end
    for _, n in ipairs(lengths) do
      for type, formula in pairs { double = "np.fft.rfft(%s)", complex128 = "np.fft.fft(%s)" } do
        local signal, about = kpl.view(type, n), n .. " of " .. type
        kpl.fill_random(signal, pool, -1, 1)
        local plan, given = plan_with_same_bits(signal), judge:array(signal)
        local spectrum = plan:forward(signal)
        judge:expect(spectrum, formula:format(given), about .. ", forward")
        judge:expect(plan:inverse(spectrum), given, about .. ", inverse")
      end
    end
    if not judge:decide() then pending "there is no Python with NumPy" end
  end)

  it("gives a line the same bits in any layout, and in any batch", function()
    local pool = kpl.random_pool(3)
    for _, type in ipairs { "double", "complex128" } do
      local batch, left = kpl.view(type, { 3, 12, 17 }), kpl.view(type, { 3, 12, 17 }, { layout = "left" })
      kpl.fill_random(batch, pool)
      kpl.deep_copy(left, batch)
      local plan = plan_with_same_bits(batch, { axes = { 2, 1 } })
      local spectra, last = plan:forward(batch), batch:sub(2, kpl.ALL, kpl.ALL)
      assert.same(spectra:to_table(), plan:forward(left):to_table())
      assert.same(spectra:to_table()[3], plan_with_same_bits(last, { axes = { 1, 0 } }):forward(last):to_table())
      assert.same(plan:inverse(spectra):to_table(), plan:inverse(spectra, left):to_table())
    end
  end)

  it("ignores the imaginary parts that no real signal has, as NumPy does", function()
    for n, waves in pairs { [4] = { { re = 4, im = 7 }, 0, { re = 0, im = 9 } }, [3] = { { re = 3, im = 7 }, 0 } } do
      local signal = plan_with_same_bits(kpl.view("double", n)):inverse(kpl.from_table("complex128", waves))
      assert_close(support.list(n, function() return 1 end), signal)
    end
  end)

  it("works outside a graph that made its first call, before any replay", function()
    local z = kpl.view("complex128", 17):fill(1)
    local plan = plan_with_same_bits(z)
    kpl.graph(function() plan:forward(z, z) end)
    assert_close(support.list(17, function(k) return k == 0 and 17 or 0 end), plan:forward(z):field "re")
  end)

  it("is one kernel to a tool", function()
    local u = kpl.view("double", { 8, 12 })
    local events = kpl.tools.record(function() plan_with_same_bits(u):forward(u) end, { "kernels" })
    assert.equal(2, #events)
    assert.equal("kpl.fft.forward", events[1].name)
  end)

  it("is right, at its first call, beside a listener that replays another", function()
    assert.equal("48\ttrue\n", support.shell.output(support.shell.script [[
      local fft, kpl = require "kpl.fft", require "kpl"
      local z, other = kpl.view("complex128", 48):fill(1), kpl.view("complex128", 64):fill(7)
      local graph = kpl.graph(function() fft.plan(other, { same_bits = true }):forward(other) end)
      local listener = kpl.tools.listen(function() graph:launch() end)
      fft.plan(z, { same_bits = true }):forward(z, z)
      listener:close()
      print(("%g"):format(z[0].re), z:sub { 1, 48 }:field "re":max() < 1e-12)]]))
  end)

  it("counts its tables as memory, and is right if making room runs a finalizer that transforms", function()
    local script = [[
      local fft, kpl = require "kpl.fft", require "kpl"
      local z, large = kpl.view("complex128", 64):fill(1), kpl.view("complex128", 512)
      local plan, other = fft.plan(z, { same_bits = true }), fft.plan(large, { same_bits = true })
      other:forward(kpl.space():new_instance(), large, large)
      collectgarbage()
      collectgarbage "stop"
      local room = {}
      while pcall(function() room[#room + 1] = kpl.view("int8", 256) end) do end
      print(select(2, pcall(plan.forward, plan, z, z)):match "out of memory")
      room = nil
      local function finalize() other:forward(large, large); print "finalized" end
      if jit then getmetatable(newproxy(true)).__gc = finalize else setmetatable({}, { __gc = finalize }) end
      print(("%g"):format(plan:forward(z, z)[0].re))]]
    local result = support.shell.script(script, { env = { KPL_MEMORY_LIMIT = "32768" } })
    assert.equal("out of memory\nfinalized\n64\n", support.shell.output(result))
  end)
end)

describe("a Fourier transform", function()
  it("refuses what does not fit its plan", function()
    local u = kpl.view("u", "double", { 4, 6 })
    local plan = fft.plan(u)
    assert.equal("FFT plan: double {4, 6} to complex128 {4, 4}", tostring(plan))
    raises(function() plan:forward(u, kpl.view("w", "complex128", { 4, 6 })) end, "spectrum", "{4, 4}", "'w'", "{4, 6}")
    raises(function() plan:inverse(u) end, "spectrum is complex128", "'u' is double")
    raises(function() fft.plan(kpl.view("n", "int32", 4)) end, "'n' holds int32")
    raises(function() fft.plan(u, { axes = { 2 } }) end, "no axis 2")
    raises(function() fft.plan(u, { axes = { 1, -1 } }) end, "given twice")
    raises(function() fft.plan(kpl.view("double", { 2, 2, 2, 2 })) end, "1 to 3 axes", "option axes")
    raises(function() fft.plan(kpl.view("double", 0)) end, "no points")
    raises(function() fft.plan(u, { same_bits = 1 }) end, "option same_bits")
    raises(function() plan_with_same_bits(kpl.view("float", 2 ^ 32 + 1, { strides = { 0 } })) end, "over 2^32 points")
  end)
end)
