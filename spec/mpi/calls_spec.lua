-- The calls of kpl.mpi, on views in the default space's memory. The cases themselves are in the files named below.

local kpl = require "kpl"
local launch = require "spec.mpi.launch"
local support = require "spec.support"

describe("kpl.mpi", function()
  if launch.missing then return pending(launch.missing) end
  local files, cases = { "spec/mpi/cases.lua" }, 0
  for _, kind in ipairs { "halo", "migrate", "file" } do files[#files + 1] = ("spec/mpi/%s_cases.lua"):format(kind) end
  for _, file in ipairs(files) do cases = cases + select(2, support.files.read(file):gsub("\ncase%(", "")) end

  -- The space and the interpreter matter only to how views are packed, so most take one count of ranks.
  for _, ranks in ipairs(kpl.space():name() == "openmp" and not jit and { 1, 2, 3, 4 } or { 2 }) do
    it(("agrees with plain Lua on %d ranks"):format(ranks), function()
      local output = support.shell.output(launch.run(ranks, { files[1], ranks, support.unpack(files, 2) }))
      assert.equal(cases, select(2, output:gsub("passed: ", "")), output)
    end)
  end
end)
