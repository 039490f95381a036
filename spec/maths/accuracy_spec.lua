-- The maths functions against MPFR. KPL_MATHS_SAMPLES=1000000 tries more arguments, and prints the worst errors.
-- One space is enough.
-- CI: no-luajit
local kpl = require "kpl"
local samples = require "spec.maths.samples"
local support = require "spec.support"
local files, shell = support.files, support.shell

local judge = files.build .. "/spec/maths/kpl-judge"
local wanted = tonumber(os.getenv "KPL_MATHS_SAMPLES" or "")

--- The bound for each function and type, from the manual's table.
local bounds = { double = {}, float = {} }
local manual = files.read(files.root .. "/docs/same-bits.md")
for names, double, float in manual:gmatch "\n| (`[^|]*) | ([%d.]+) | ([%d.]+) |" do
  for name in names:gmatch "`(%w+)`" do bounds.double[name], bounds.float[name] = tonumber(double), tonumber(float) end
end

describe("each maths function", function()
  for _, type in ipairs { "double", "float" } do
    it("of a " .. type .. " is within the manual's bound, and exact where it can be", function()
      if not files.exists(judge) then return pending "MPFR was missing when kpl was built" end
      local results, path = samples.results(type, wanted or 10000, 2), files.temporary() .. "/results.npy"
      kpl.io.save(path, results)
      local words = { judge, path, type, results:extent(1), support.unpack(samples.names) }
      local report, judged = shell.output(shell.run(words, { timeout = 3600 })), 0
      if wanted then print(report) end
      for line, name, worst in report:gmatch "((%w+) (%S+) at [^\n]*)" do
        assert.is_true((tonumber(worst) or math.huge) <= bounds[type][name], line)
        judged = judged + 1
      end
      assert.equal(#samples.names, judged)
    end)
  end
end)
