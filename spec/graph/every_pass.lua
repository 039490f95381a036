-- KPL_TEST_GRAPHS makes the engine apply every legal pass, with tiny tiles. Lua cannot set a variable of its own
-- process, so a spec file that needs it runs itself in another:
--
--   if not require "spec.graph.every_pass"(PATH) then return end

local shell = require "spec.support.shell"

return function(path)
  if os.getenv "KPL_TEST_GRAPHS" == "1" then return true end
  local busted = require "busted"
  busted.it(path .. " passes in an engine that applies every legal pass", function()
    shell.output(shell.kpl({ "spec/support/main.lua", path }, { env = { KPL_TEST_GRAPHS = "1" }, timeout = 880 }))
  end)
  return false
end
