-- A compiler may load through a pointer that it has chosen, in place of choosing between two loads.
-- CI: no-luajit

local kpl = require "kpl"
local support = require "spec.support"

describe("a choice between an input and an element that the item has just written", function()
  local n = 300
  local statements = "if (i > 2) y(i) = 7 * x(i + 1); y(i) = (x(i) > z(i) ? x(i) : y(i)) + 5;"
  for name, launch in pairs {
    ["in a range"] = { n, statements },
    ["in a team"] = { kpl.team(1), ("KPL_TEAM_FOR(i, 0, %d) { %s }"):format(n, statements) },
  } do
    it("gives the new value " .. name, function()
      local function x(i) return i * 37 % 101 end
      local args = { x = kpl.from_table("int", support.list(n + 1, x)), y = kpl.view("int", n), z = kpl.view("int", n) }
      kpl.deep_copy(args.z, 50)
      kpl.parallel_for(launch[1], args, launch[2])
      local expected = support.list(n, function(i) return (x(i) > 50 and x(i) or i > 2 and 7 * x(i + 1) or 0) + 5 end)
      assert.same(expected, args.y:to_table())
    end)
  end
end)
