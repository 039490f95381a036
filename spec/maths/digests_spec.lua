-- The bits of kpl's own maths functions, which every machine must reproduce. They are frozen: never change a digest.
-- CI: cuda hip no-luajit
local kpl = require "kpl"
local samples = require "spec.maths.samples"
local pinned = require "spec.maths.pinned_bits"
local support = require "spec.support"
local bits, list = support.bits, support.list

--- NaNs differ in their payloads and signs.
local function digest(values)
  for n, value in ipairs(values) do
    if value ~= value then values[n] = "nan" end
  end
  return bits.digest(values)
end

describe("the pinned bits of", function()
  for _, type in ipairs { "double", "float" } do
    it("each maths function of a " .. type .. " come out here", function()
      local rows, got = samples.results(type, 3000, 1):to_table(), {}
      got.arguments = digest(rows[1]) .. digest(rows[2])
      for n, name in ipairs(samples.names) do got[name] = digest(rows[n + 2]) end
      assert.same(pinned[type], got)
    end)

    -- A CPU's loop over these alone may call the engine's build of them. Rows of 31 need vectors of each width.
    it("exp, sin, cos and tan of a " .. type .. " come out of a loop that has no others", function()
      local xs = samples.results(type, 3000, 1):to_table()[1]
      local order = list(#xs, function(k) return k + 1 end) -- by size, so that some vectors have no far lane
      local function size_of(k) return xs[k] == xs[k] and math.abs(xs[k]) or math.huge end
      table.sort(order, function(a, b) return size_of(a) < size_of(b) end)
      local shape, args = { math.ceil(#xs / 31), 31 }, {}
      args.x = kpl.from_table(type, list(shape[1], function(i)
        return list(31, function(j) return xs[order[31 * i + j + 1]] or 0 end)
      end))
      local names = { e = "exp", s = "sin", c = "cos", t = "tan" }
      for key in pairs(names) do args[key] = kpl.view(type, shape) end
      for _ = 1, 2 do -- the first launch may run a quick build
        kpl.parallel_for(kpl.mdrange(args.x), args,
          "e(i, j) = exp(x(i, j)), s(i, j) = sin(x(i, j)), c(i, j) = cos(x(i, j)), t(i, j) = tan(x(i, j));")
        kpl.fence()
        for key, name in pairs(names) do
          local rows, values = args[key]:to_table(), {}
          for k = 0, #xs - 1 do values[order[k + 1]] = rows[math.floor(k / 31) + 1][k % 31 + 1] end
          assert.equal(pinned[type][name], digest(values), name)
        end
      end
    end)
  end

  it("the complex functions come out here", function()
    local random, n = support.random(1), 500
    local function parts() return list(n, function() return random:double(-2, 2) * 2 ^ random:integer(-3, 9) end) end
    local args = { x = kpl.from_table("double", parts()), y = kpl.from_table("double", parts()) }
    args.out = kpl.view("double", { 10, n })
    kpl.parallel_for(n, args, [[
      const kpl_complex128 z = kpl_complex(x(i), y(i)), e = cexp(z), l = clog(z);
      const kpl_complex64 w = z, narrow_e = cexp(w), narrow_l = clog(w);
      out(0, i) = creal(e), out(1, i) = cimag(e), out(2, i) = creal(narrow_e), out(3, i) = cimag(narrow_e);
      out(4, i) = creal(l), out(5, i) = cimag(l), out(6, i) = creal(narrow_l), out(7, i) = cimag(narrow_l);
      out(8, i) = carg(z), out(9, i) = carg(w);
    ]])
    local rows = args.out:to_table()
    assert.same(pinned.complex, list(10, function(row) return digest(rows[row + 1]) end))
  end)
end)
