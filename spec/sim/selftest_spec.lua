-- The simulated device itself, driven through the vendors' names by selftest.c.
-- One space is enough.
-- CI: no-luajit

local support = require "spec.support"

describe("the simulated device runs correct programs and catches wrong ones", function()
  for face, title in pairs { cuda = "CUDA", hip = "HIP at width 64", hip32 = "HIP at width 32" } do
    it("as " .. title, function()
      local report = support.shell.output(support.shell.run { support.files.build .. "/sim/kpl-sim-selftest", face })
      assert.matches("^ok ", report)
    end)
  end
end)
