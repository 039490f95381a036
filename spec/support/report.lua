-- busted's output: nothing for a spec that passes, a few lines for one that does not, and then the counts.

local files = require "spec.support.files"

local function show(word, outcomes)
  for _, outcome in ipairs(outcomes) do
    local message = tostring(outcome.message):gsub("^spec/support/main%.lua:%d+: ", "") -- all that a tail call leaves
    io.write(("%s %s\n  %s\n"):format(word, outcome.name, (message:gsub("\n", "\n  "))))
  end
end

return function()
  local handler = require "busted.outputHandlers.base"()
  require("busted").subscribe({ "exit" }, function()
    files.remove_temporaries()
    show("SKIP", handler.pendings)
    show("FAIL", handler.failures)
    show("FAIL", handler.errors)
    io.write(("%d passed, %d failed, %d skipped\n"):format(
      handler.successesCount, #handler.failures + #handler.errors, handler.pendingsCount))
    io.flush()
    return nil, true
  end)
  return handler
end
