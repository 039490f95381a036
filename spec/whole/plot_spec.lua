-- kpl.plot, on a pipe and on a pseudo-terminal.

local kpl = require "kpl"
local support = require "spec.support"
local raises, shell = support.raises, support.shell

local function piped(code) return shell.output(shell.kpl { "-e", code }) end

local function on_terminal(code, env)
  local python = shell.python() or pending "no Python to drive a terminal"
  local settings = { TERM = "xterm", COLORTERM = false, NO_COLOR = false }
  for name, value in pairs(env or {}) do settings[name] = value end
  local words = { python, "spec/command/terminal.py", "--", shell.command, "-e", code }
  return shell.output(shell.run(words, { env = settings }))
end

local LINE = [[kpl.plot(kpl.from_table("v", "double", { 0, 1, 2, 0 / 0, 4, 1 / 0 }, { begins = { -1 } }),
  { width = 6, height = 5 })]]
local MAP = [[kpl.plot(kpl.from_table("m", "double", { { 0, 4, 8 }, { 0 / 0, -1 / 0, 2 } }), { width = 6 })]]

describe("kpl.plot on a pipe", function()
  it("draws a line with its scales, and marks what is not finite", function()
    assert.equal([[
view "v": double, shape {6}
4 +    *
  |
2 +  *
  | *
0 +*
  +---?-^
   -1   4
? NaN: 1   ^ +inf: 1
]], piped(LINE))
  end)

  it("draws a heat map with its scales", function()
    assert.equal([[
view "m": double, shape {2, 3}
0 ..++@@
1 ??..--
  0    2
  0 ...:::---===+++***###%%%@@@ 8
? NaN: 1   . -inf: 1
]], piped(MAP))
  end)

  it("copes with constant, empty and wholly unknown values, and with the largest numbers", function()
    local shown = piped [[
      for _, values in ipairs { { 7, 7 }, {}, { 0 / 0 }, { -1.7e308, 1.7e308 } } do
        kpl.plot(kpl.from_table("double", values), { width = 4, height = 3 })
      end]]
    for _, words in ipairs { "   7 +****\n", "shape {0}, empty\n", "+?---\n", " 1.7e+308 +   *\n" } do
      assert.matches(words, shown, 1, true)
    end
  end)

  it("shows one spike in a huge view, and says where it shows means", function()
    local shown = piped(([[
      local v = kpl.view("double", %d)
      v[12345] = 9
      kpl.plot(v, { width = 10, height = 2 })
      kpl.plot(v:reshape { 200, #v / 200 } + 1)]]):format(support.size(4e6, 2e5)))
    assert.matches("\n9 +*\n0 +**********\n", shown, 1, true)
    assert.matches("means of up to %d+ x %d+ elements, which go from 1 to 10\n", shown)
  end)
end)

describe("kpl.plot on a terminal", function()
  it("draws with Braille dots, blocks and colours", function()
    local shown = on_terminal(LINE .. MAP)
    assert.matches("0 ┤\27%[36m\226[\160-\163]", shown)
    assert.matches("\27[38;5;229;48;5;229m▀\27[0m 8", shown, 1, true)
    assert.matches("\27%[38;2;%d+;%d+;%d+;48;2;", on_terminal(MAP, { COLORTERM = "truecolor" }))
  end)

  it("uses no colour under NO_COLOR", function()
    local shown = on_terminal(LINE .. MAP, { NO_COLOR = "1" })
    assert.is_nil(shown:find "\27")
    assert.matches("┤.*%?%?%.%.", shown)
  end)
end)

describe("kpl.plot refuses", function()
  it("what it cannot draw, and wrong options", function()
    local v = kpl.view("double", 3)
    raises(function() kpl.plot(kpl.view("double", { 1, 1, 1 })) end, "plot_spec.lua:", "rank must be 1 or 2, not 3")
    raises(function() kpl.plot(kpl.view("complex64", 1)) end, "complex")
    raises(function() kpl.plot { 1, 2 } end, "must be a view or an expression")
    raises(function() kpl.plot(v, { colour = 1 }) end, 'unknown option "colour"')
    raises(function() kpl.plot(v, { width = 1e9 }) end, "option width")
    raises(function() kpl.plot(v, { min = 2, max = 1 }) end, "must be below")
    raises(function() kpl.graph(function() kpl.plot(v) end) end, "while recording")
  end)
end)
