-- Warnings, which go to standard error.
-- CI: sanitizers no-luajit
local support = require "spec.support"
local shell = support.shell

local PRELUDE = 'local kpl = require "kpl"; local x, y = kpl.view("x", "double", 64), kpl.view("y", "double", 64)\n'

--- Runs each line twice, in one script. Returns its standard error.
local function run(lines)
  local result = shell.script(PRELUDE .. "for _ = 1, 2 do\n" .. table.concat(lines, "\n") .. "\nend")
  shell.output(result)
  return result.stderr
end

local function launch(pattern, body, rest, policy)
  return ("kpl.parallel_%s(%s, { x = x, y = y }, [[%s]]%s)"):format(pattern, policy or 64, body, rest or "")
end

local LANES = "kpl.team(2, 2, { vector_length = 4 })"

describe("a warning", function()
  it("comes once for a kernel, at its line", function()
    local cases = {
      { launch("reduce", "acc = fmax(acc, x(i));"), "takes a maximum", "kpl.max" },
      { launch("reduce", "if (x(i) < acc) acc = x(i);"), "takes a minimum", "kpl.min" },
      { launch("reduce", "acc += x(i);", ', kpl.max "double"'), "takes a sum" },
      { launch("reduce", "acc = x(i);"), "overwrites 'acc'" },
      { launch("reduce", "y(i) = x(i);"), "never uses 'acc'" },
      { launch("scan", "acc += x(i); y(i) = acc;"), "if (final) y(" },
      { launch("reduce", "KPL_VECTOR_FOR(k, 0, 8) acc += x(k);", "", LANES), "lane 0's 'acc'" },
      { launch("for", "x(2 * league_rank + team_rank) += 1;", "", LANES), "every vector lane" },
      { launch("for", "double s; s = 0; KPL_VECTOR_FOR(k, 0, 8) s += x(k); y(0) = s;", "", LANES), "its own 's'" },
      { launch("for", "x(i) = 1 / 2;"), "write 1.0" },
      { launch("for", "x(i) = i ^ 2;"), "exclusive or" },
    }
    local lines = {}
    for n, case in ipairs(cases) do lines[n] = case[1] end
    local stderr = run(lines)
    for n, case in ipairs(cases) do
      local pattern = ("script.lua:%d: warning: ([^\n]*)"):format(n + 2)
      assert.equal(1, select(2, stderr:gsub(pattern, "")), case[1] .. "\n" .. stderr)
      for word = 2, #case do assert.truthy(stderr:match(pattern):find(case[word], 1, true), stderr) end
    end
  end)

  it("does not come for sound code", function()
    assert.equal("", run {
      launch("reduce", "if (x(i) > acc) acc = x(i);", ', kpl.max "double"'),
      launch("reduce", "acc = acc + x(i); acc -= y(i); acc += (i ^ 1) + (i ^ 0x2);"),
      launch("reduce", "double most = fmax(acc, x(i)); acc = most;", ', kpl.max "double"'),
      launch("scan", "acc += x(i); if (!final) return; y(i) = acc;"),
      launch("reduce", "double s = 0; KPL_VECTOR_FOR(k, 0, 8) s += x(k); acc += kpl_vector_sum(s);", "", LANES),
    })
  end)
end)
