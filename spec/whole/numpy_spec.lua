-- Expressions and reductions against NumPy, over types, layouts and strides. cases.py makes the cases, each of which
-- compiles about one kernel. KPL_RANDOM_SEED and KPL_RANDOM_EXPRESSIONS choose others, and more.

local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

local seed, count = os.getenv "KPL_RANDOM_SEED" or 1, os.getenv "KPL_RANDOM_EXPRESSIONS" or support.size(40, 16)

local function stored(destination, expression)
  kpl.deep_copy(destination, expression)
  return destination
end

local python = shell.python()
local source = python and shell.output(shell.run { python, "spec/whole/cases.py", files.temporary(), seed, count })
local numpy = source and source ~= "" and assert(load(source, "=cases"))(kpl, kpl.io.load, stored)

local function check_close(expected, got, tolerance)
  if type(expected) == "table" then
    for key, part in pairs(expected) do check_close(part, got[key], tolerance) end
  elseif expected ~= got and not (type(got) == "number" and math.abs(expected - got) <= tolerance) then
    error(("NumPy has %s, and kpl has %s"):format(tostring(expected), tostring(got)))
  end
end

describe("compared with NumPy 2,", function()
  if not numpy then return pending "no Python with NumPy 1.24 or later" end

  it("every operator gives the same type, for every pair of types and plain values", function()
    local function operand(given) return type(given) == "string" and kpl.view(given, 2, { init = false }) or given end
    for _, row in ipairs(numpy.types) do
      local text, a, b, expected = support.unpack(row)
      local ok, got = pcall(load("local a, b = ... return (" .. text .. "):type()"), operand(a), operand(b))
      assert.message(("%s, of %s and %s: %s, not %s"):format(text, tostring(a), tostring(b), got, tostring(expected)))
        .equal(expected, ok and got)
    end
    assert.equal(5 * (18 * 18 - 4 * 4) + 14, #numpy.types)
  end)

  for _, case in ipairs(numpy.cases) do
    it(("seed %s, case %s"):format(seed, case.name), function()
      local expected, got = case.expected(), case.run()
      if type(got) == "userdata" then
        assert.same({ expected:type(), expected:shape() }, { got:type(), got:shape() })
        got = got:to_table()
      end
      check_close(expected:to_table(), got, case.tolerance)
    end)
  end
end)
