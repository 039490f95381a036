-- Each fault of planted.lua is found, at its lines, and its twin passes with the results of an unchecked run.
-- One space is enough.
-- CI: sanitizers

local kpl = require "kpl"
local planted = require "spec.check.planted"
local support = require "spec.support"

kpl.configure { space = "serial", checked = "init" } -- so that views are followed from when they are made

local WRONG, RIGHT, CHECKS = 1, 2, "races,init,nan"

local function version(body, which)
  return (body:gsub("{{(.-)|(.-)}}", function(...) return (select(which, ...)) end))
end

for _, group in ipairs(planted.groups) do
  local cases = {}
  for n, fault in ipairs(group.faults) do
    for which = WRONG, RIGHT do
      cases[#cases + 1] = ("if (which == %d) {\n%s\n}"):format(2 * n + which, version(fault[2], which))
    end
  end
  local body = table.concat(cases, "\n")

  local function run(n, which, checked)
    local args = planted.arguments()
    args.which = kpl.int32(2 * n + which)
    local options = { use = { planted.library }, checked = checked }
    kpl[group.pattern or "parallel_for"]("planted", group.policy, args, body, options)
    return args
  end

  describe("in " .. group.name .. ", the checker finds", function()
    for n, fault in ipairs(group.faults) do
      it(fault[1] .. ", and passes its twin", function()
        local report = support.raises(function() run(n, WRONG, CHECKS) end, "planted", support.unpack(fault, 3))
        for line in version(fault[2], WRONG):gmatch " *([^\n]*) //!" do assert.matches(line, report, 1, true) end
        local checked, plain = run(n, RIGHT, CHECKS), run(n, RIGHT, false)
        for _, name in ipairs { "x", "y", "m", "t", "total" } do assert.view_equal(plain[name], checked[name]) end
      end)
    end
  end)
end
