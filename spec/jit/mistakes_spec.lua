-- Mistakes that the front end puts in the user's terms, whichever compiler refused the kernel.
-- CI: cuda sanitizers
local kpl = require "kpl"
local scripts = require "spec.jit.scripts"
local support = require "spec.support"

local function blame(line, ...)
  local launch = "kpl.parallel_for(4, { x = x, steps = 3, gas = { gamma = 1 }, ['θ'] = 1 }, [[\n"
  return scripts.blame(launch .. "x(i) = 0;\n" .. line .. " /*!*/\nx(i) += 1;\n]])", ...)
end

describe("the error gives the cure for", function()
  for name, case in pairs {
    ["a misspelt argument"] = { "x(i) = step;", "'step' is not among the arguments", "did you mean 'steps'" },
    ["a forgotten argument with a function's name"] = { "x(i) = round == 0;", "'round' is not among the arguments" },
    ["a forgotten argument with a vendor's name"] = { "x(i) *= y0;", "'y0' is not among the arguments" },
    ["% on a Lua number"] = { "x(i) = i % steps;", "'steps' is a double", "kpl.int64(steps)" },
    ["^ on a double"] = { "x(i) = x(i) ^ 2;", "pow(x, y)" },
    ["**"] = { "x(i) = x(i) ** 2;", "pow(x, y)" },
    ["local"] = { "local a = 1;", "'local' is Lua", "give a type" },
    ["then"] = { "if i > 1 then x(i) = 1; end", "'then' is Lua" },
    ["~="] = { "if (i ~= 1) x(i) = 1;", "write !=" },
    ["and"] = { "if (i > 1 and i < 3) x(i) = 1;", "write &&" },
    ["a Lua comment"] = { "-- the first step", "start a comment with //" },
    ["math.sqrt"] = { "x(i) = math.sqrt(2);", "with no `math.`" },
    ["a Unicode minus"] = { "x(i) = 2 − 1;", "U+2212", "write -" },
    ["a Unicode space"] = { "x(i) =\194\1602;", "U+00A0", "a plain space" },
    ["a missing semicolon"] = { "double a = 2", "expected a ';'" },
    ["an assignment to an argument"] = { "steps = 2;", "'steps' is read-only" },
    ["a view with no index"] = { "x(i) = 2 * x;", "write x(i)" },
    ["a function with a built-in's name"] = { "double exp(double);", "every kernel has 'exp' already" },
    ["acc outside a reduction"] = { "acc += 1;", "only a parallel_reduce" },
  } do
    it(name, function()
      if name == "and" and not kpl.space():name():find "^[os]" then return pending "C++ has `and`" end
      blame(support.unpack(case))
    end)
  end
end)

describe("a compiler's own message", function()
  it("shows fields of records and Unicode names as they were written", function()
    for _, name in ipairs { "gas.gamma", "θ" } do
      local message = blame(("x(i) = (%s).member;"):format(name))
      assert.does_not.match("_dot_", message)
      assert.does_not.match("u03b8", message)
    end
  end)
end)
