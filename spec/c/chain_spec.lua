-- One space is enough.
-- CI: no-luajit
local support = require "spec.support"
local files, shell = support.files, support.shell

describe("a signature alone, with no view and no device,", function()
  -- The numbers are ELF's for the two kinds of machine.
  for vendor, target in pairs { cuda = { "sm_90", machine = 190 }, hip = { "gfx90a", machine = 224 } } do
    it("gives the source and the binary of a kernel for " .. vendor, function()
      if support.sanitized then return pending "the vendors' compilers leak" end
      local folder = files.temporary()
      local result = shell.run { files.build .. "/spec/c/kpl-chain", vendor, target[1], folder }
      assert.matches("__global__.*acc %+= a %* x%(i%);", files.read(folder .. "/source"))
      if result.stderr:find "cannot load" then return pending(result.stderr) end
      shell.output(result)
      local binary = files.read(folder .. "/binary")
      assert.same({ "\127ELF", target.machine }, { binary:sub(1, 4), binary:byte(19) })
      assert.matches("kpl_main", binary)
    end)
  end
end)
