-- A short seeded run of each fuzz target. For a long one, under the sanitizers: build-sanitize/kpl-fuzz npy 1 600s
-- One space is enough.
-- CI: sanitizers no-luajit

local support = require "spec.support"

describe("the fuzzer", function()
  local counts = { npy = 1500, struct = 5000, pool = 5000, log = 2000, front = 300, csv = 1500, npz = 400, hdf5 = 400 }
  local stored = { npz = "spec/io/stored/arrays.npz", hdf5 = "spec/io/stored/state.h5" }
  for target, inputs in pairs(counts) do
    local it = support.it_if(it, pending, function()
      if stored[target] then require("kpl").io["load_" .. target](stored[target]) end
    end)
    it("finds no fault in the " .. target .. " parser, which takes some inputs and refuses others", function()
      local report = support.shell.output(support.shell.run { support.files.build .. "/kpl-fuzz", target, 1, inputs })
      local tried, accepted = report:match "(%d+) inputs, (%d+) accepted"
      assert.equal(inputs, tonumber(tried))
      assert.is_true(tonumber(accepted) > 10 and tonumber(accepted) < inputs - 10, report)
    end)
  end
end)
