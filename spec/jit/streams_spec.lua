-- One space is enough.
-- Launches and copies that are too large for a CPU's caches, whose stores bypass them.
-- CI: no-luajit
local kpl = require "kpl"
local support = require "spec.support"

describe("a large launch on a CPU", function()
  kpl.configure { space = "openmp", threads = 3 }
  local fact = support.generated()
  local N = 70001
  -- An argument that makes a launch large, and costs nothing because no page of it is touched.
  local slab = kpl.struct("slab", "char bytes[2048];")
  local function ballast(shape, layout) return kpl.view(slab, shape, { init = false, layout = layout }) end

  local WEIGH = "(void)kpl_size(weight); "

  local function noise(type, shape, options)
    local v = kpl.view(type, shape, options)
    kpl.fill_random(v, kpl.random_pool(7), 1, 1000)
    return v
  end

  --- `launch(label, weight)` returns views. They must end alike with an empty ballast and with the given one.
  local function compare(label, streams, weight, launch)
    local small, large = { launch("small", ballast(0)) }, { launch(label, weight) }
    for n, expected in ipairs(small) do assert.view_equal(expected, large[n]) end
    assert.equal(streams and 1 or 0, fact(label, "STREAMS"))
  end

  it("stores every item and nothing else, however its outputs are aligned", function()
    for _, skips in ipairs { { 0, 0 }, { 3, 3 }, { 11, 3 }, { 1, 6 } } do
      compare("aligned", true, ballast(N), function(label, weight)
        local y, z = noise("float", N + 40), noise("double", N + 40)
        local args = { x = noise("double", N + 1), weight = weight }
        args.y, args.z = y:sub { skips[1], skips[1] + N }, z:sub { skips[2], skips[2] + N }
        kpl.parallel_for(label, kpl.range(2, N), args, WEIGH .. "y(i) = x(i + 1) / 3; z(i) = x(i - 1) * x(i);")
        return y, z
      end)
    end
  end)

  it("keeps what a body leaves unwritten, and the last of what it writes twice", function()
    compare("gaps", true, ballast(N), function(label, weight)
      local y, z = noise("int", N), noise("int", N)
      kpl.parallel_for(label, N, { y = y, z = z, weight = weight }, WEIGH .. [[
        z(i) = 1;
        if (i % 1000 == 17) return;
        z(i) = 2;
        y(i) = 5;
      ]])
      return y, z
    end)
  end)

  it("stores where the index points when a local hides it", function()
    compare("hidden", false, ballast(N), function(label, weight)
      local y = noise("int", 2 * N)
      kpl.parallel_for(label, N, { y = y, weight = weight }, WEIGH .. [[
        const int64_t own = i;
        { const int64_t i = own + (own % 100 == 0) * kpl_size(y) / 2; y(i) = own; }
      ]])
      return y
    end)
  end)

  for _, layout in ipairs { "right", "left" } do
    it("runs a stencil with ghost cells in layout " .. layout, function()
      local shape = layout == "right" and { 23, 35, 131 } or { 131, 35, 23 }
      compare(layout, true, ballast(shape, layout), function(label, weight)
        local options = { layout = layout, begins = { -1, -1, -1 } }
        local args = { u = noise("double", shape, options), w = noise("double", shape, options), weight = weight }
        local inner = kpl.mdrange({ 0, 0, 0 }, { shape[1] - 2, shape[2] - 2, shape[3] - 2 })
        kpl.parallel_for(label, inner, args,
          WEIGH .. "w(i, j, k) = u(i - 1, j, k) + u(i, j + 1, k) / u(i, j, k - 1);")
        return args.w
      end)
    end)
  end

  for _, type in ipairs { "int", "double" } do
    it("scans " .. type .. " to the same bits, when only some prefixes are stored", function()
      compare(type, true, ballast(N), function(label, weight)
        local y = noise(type, N + 9)
        local args = { x = noise(type, N), y = y:sub { 3, N + 3 }, weight = weight }
        kpl.parallel_scan(label, N, args, WEIGH .. "acc += x(i); if (final && i % 5000) y(i) = acc;", kpl.sum(type))
        return y
      end)
    end)
  end

  it("lets a body read what it has stored, through a macro or a second name", function()
    local use = { kpl.library "#define STORED \\ \n y(i)" }
    compare("macro", false, ballast(N), function(label, weight)
      local y, z = noise("int", N), noise("short", N)
      kpl.parallel_for(label, N, { y = y, z = z, weight = weight }, WEIGH .. "z(i) = STORED; y(i) = 4;",
        { use = use })
      return y, z
    end)
    compare("alias", false, ballast(N), function(label, weight)
      local y, z = noise("int", N), noise("short", N)
      kpl.parallel_for(label, N, { y = y, same = y, z = z, weight = weight }, WEIGH .. "y(i) = 4; z(i) = same(i);")
      return y, z
    end)
  end)

  it("compiles for a GPU as well", function()
    local probe = support.shell.kpl { "--also-compile", "hip:gfx90a", "-e", 'require("kpl").parallel_for(1, {}, "")' }
    if probe.status ~= 0 then return pending "hiprtc is not installed" end
    kpl.configure { also_compile = "hip:gfx90a" }
    finally(function() kpl.configure { also_compile = "" } end)
    local y = kpl.view("int", N)
    kpl.parallel_for("also", N, { y = y, weight = ballast(N) }, WEIGH .. "y(i) = 6;")
    assert.view_equal(6, y)
    assert.equal(1, fact("also", "STREAMS"))
  end)

  it("copies between any two addresses", function()
    local bytes = 50 * 2 ^ 20 + 3
    local from, to = kpl.view("uint8_t", bytes + 64, { init = false }), kpl.view("uint8_t", bytes + 64)
    kpl.parallel_for(bytes + 64, { v = from }, "v(i) = 1 + i % 251;")
    kpl.deep_copy(to:sub { 5, bytes + 5 }, from:sub { 22, bytes + 22 })
    assert.equal(0, kpl.parallel_reduce(bytes + 64, { from = from, to = to, n = kpl.int64(bytes) },
      "acc += to(i) != (i < 5 || i >= n + 5 ? 0 : from(i + 17));"))
  end)
end)
