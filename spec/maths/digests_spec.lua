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
