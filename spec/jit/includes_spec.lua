-- Text that holds #include "file" means the file beside the script that gives it, as that file is at the time.
-- One space is enough.

local kpl = require "kpl"
local files = require("spec.support").files

local launches = {
  ["a body"] = [[kpl.parallel_reduce(1, {}, '#include "value.h"\nacc += VALUE;')]],
  ["a library"] = [[kpl.parallel_reduce(1, {}, "acc += VALUE;", { use = { kpl.library '#include "value.h"' } })]],
}

--- Saves the script in a new folder. Returns a function that runs it, and the folder.
local function save(source)
  local folder = files.temporary()
  return assert(loadfile(files.write(folder .. "/model.lua", source), "t", { kpl = kpl })), folder
end

local function define(path, value) files.write(path, ("#define VALUE %d\n"):format(value)) end

for what, launch in pairs(launches) do
  -- A tail call would take the script off the stack.
  local source = "return (" .. launch .. ")"

  describe(what .. " that includes a file", function()
    it("gets the one beside its own script, though another script has the same text", function()
      local first, first_folder = save(source)
      local second, second_folder = save(source)
      define(first_folder .. "/value.h", 1)
      define(second_folder .. "/value.h", 2)
      assert.same({ 1, 2, 1, 2 }, { first(), second(), first(), second() })
    end)

    it("sees at its next launch that the file was rewritten or removed, and compiles nothing if it was not", function()
      local run, folder = save(source)
      for _, value in ipairs { 1, 2, 1 } do
        define(folder .. "/value.h", value)
        assert.equal(value, run())
      end
      assert.does_not.emit({ "begin_compile" }, run)
      assert(os.remove(folder .. "/value.h"))
      assert.error_matches(run, "cannot include")
    end)

    it("sees a change in a file that the first includes", function()
      local run, folder = save(source)
      files.write(folder .. "/value.h", '#include "inner.h"\n')
      for value = 1, 2 do
        define(folder .. "/inner.h", value)
        assert.equal(value, run())
      end
    end)
  end)
end
