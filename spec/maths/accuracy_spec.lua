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

--- CUDA's worst errors, from "Mathematical Functions" in the CUDA C++ Programming Guide, release 13.0. They count from
--- the correctly rounded result, and ours from the true one, which is the stricter measure.
local cudas_bounds = {
  double = {
    [1] = "cbrt exp exp2 exp10 expm1 log log2 log10 log1p cosh tanh",
    [2] = "hypot sin cos tan asin acos atan atan2 sinh atanh pow erf",
    [3] = "asinh acosh", [4] = "lgamma", [5] = "erfc", [10] = "tgamma",
  },
  float = {
    [1] = "cbrt expm1 log log2 log1p",
    [2] = "exp exp2 exp10 log10 sin cos asin acos atan cosh tanh erf",
    [3] = "hypot atan2 sinh asinh atanh", [4] = "tan acosh pow erfc", [5] = "tgamma", [6] = "lgamma",
  },
}

describe("each maths function", function()
  it("has a bound in the manual that is no worse than CUDA's", function()
    for type, names_by_bound in pairs(cudas_bounds) do
      local compared = 0
      for bound, names in pairs(names_by_bound) do
        for name in names:gmatch "%w+" do
          assert.is_true(bounds[type][name] <= bound, name .. " of a " .. type)
          compared = compared + 1
        end
      end
      assert.equal(#samples.names, compared)
    end
  end)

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
