-- A CPU inlines all that an item calls, but only where the compiler will not take long over it.
-- CI: no-luajit
local support = require "spec.support"
local files, shell = support.files, support.shell

describe("a library whose functions each call the one before twice", function()
  --- Whether the kernel that calls the last of them asks for inlining.
  local function inlines(depth, first, step)
    local lines = { ("double f0(double x) { return %s; }"):format(first) }
    for n = 1, depth do lines[n + 1] = ("double f%d(double x) { %s }"):format(n, (step:gsub("@", "f" .. n - 1))) end
    local sources = files.temporary()
    shell.output(shell.script(([[
      local kpl = require "kpl"
      local x = kpl.view("double", 9)
      kpl.parallel_for(9, { x = x }, "x(i) = f%d(x(i));", { use = { kpl.library %q } })
      assert(x:get(3) == 1)]]):format(depth, table.concat(lines, "\n")),
      { env = { KPL_SPACE = "serial", KPL_DUMP_SOURCE = sources } }))
    local source = files.read(sources .. "/" .. files.list(sources, "script")[1])
    return assert(source:match "#define KPL_INLINES (%d)") == "1"
  end

  it("is inlined if it is short", function()
    assert.is_true(inlines(5, "x * x + (x == 0)", "return @(@(x));"))
    assert.is_true(inlines(1, "pow(x, x)", "return @(@(x));"))
  end)

  it("is not inlined if that would make many copies of pow", function()
    assert.is_false(inlines(7, "pow(x, x)", "return @(@(x));"))
  end)

  it("is not inlined if it calls through pointers, which hide how long it is", function()
    assert.is_false(inlines(14, "x * x + (x == 0)", "double (*g)(double) = @; return g(g(x));"))
  end)
end)
