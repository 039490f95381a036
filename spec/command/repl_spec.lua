-- The REPL and the progress bar, on a pseudo-terminal and on a pipe.
-- One space is enough.

local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

local CTRL_C, CTRL_D, UP = "\3", "\4", "\27[A"

--- Each step is { what to wait for, what to type then }. Returns all that the terminal showed.
local function converse(steps, words, home)
  local python = shell.python() or pending "no Python to drive a terminal"
  local line = { python, "spec/command/terminal.py" }
  for _, step in ipairs(steps) do
    line[#line + 1] = step[1]
    line[#line + 1] = step[2]
  end
  for _, word in ipairs { "--", shell.command, support.unpack(words or {}) } do line[#line + 1] = word end
  local env = { HOME = home or files.temporary(), XDG_STATE_HOME = false, TERM = "xterm" }
  return shell.output(shell.run(line, { env = env }))
end

local function piped(input)
  local result = shell.kpl({ "-i" }, { stdin = input })
  return shell.output(result):gsub("^[^\n]*\n", ""):gsub(">>? ", ""), result.stderr
end

describe("the REPL on a terminal", function()
  it("runs a kernel that is typed over several lines, and shows the view", function()
    converse {
      { "> ", 'x = kpl.view("x", "double", 5)\n' },
      { "\n> ", "kpl.parallel_for(5, { x = x }, [[\n" },
      { ">> ", "x(i) = i * i;\n" },
      { ">> ", "]]) return x\n" },
      { "[ 0  1  4  9 16]\r\n> ", CTRL_D },
    }
  end)

  it("completes globals, fields and methods, and lists what is ambiguous", function()
    converse {
      { "> ", 'local long_name = kpl.from_t\t("int", { 4, 5, 6 })\n' },
      { "\n> ", "long_n\t:si\t() * 111\n" },
      { "333\r\n> ", "kpl.parallel_\t" },
      { "parallel_for     parallel_reduce  parallel_scan", CTRL_C },
      { "\n> ", "#'é' * 111\n" },
      { "222\r\n> ", CTRL_D },
    }
  end)

  it("remembers lines for the next run", function()
    local home = files.temporary()
    converse({ { "> ", "6 * 111\n" }, { "666\r\n> ", CTRL_D } }, nil, home)
    converse({ { "> ", UP .. "\n" }, { "666\r\n> ", CTRL_D } }, nil, home)
  end)

  it("drops the line or stops the loop at Ctrl-C, and keeps the variables", function()
    converse {
      { "> ", "kept = 41; v = kpl.view('int', 1, { space = 'host' })\n" },
      { "\n> ", "kept = (0 +\n" },
      { ">> ", "1" .. CTRL_C },
      { "\n> ", "print(7 * 111) while true do end\n" },
      { "777", CTRL_C },
      { "interrupted\r\n> ", "print(8 * 111) while true do v[0] = 1 end\n" },
      { "888", CTRL_C },
      { "interrupted\r\n> ", "kept + v[0]\n" },
      { "42\r\n> ", CTRL_D },
    }
  end)
end)

describe("the REPL", function()
  it("prints tables as Lua would write them, and several values in a row", function()
    assert.equal('{1, "a", b = {c = true}, loop = {...}}\n1\tnil\n\n',
      (piped 't = { 1, "a", b = { c = true } }; t.loop = t\nt\n1, nil\n'))
  end)

  it("reports errors and goes on", function()
    local out, errors = piped 'kpl.view("nothing", 1)\nx = = 1\n1 +\n1\nlocal y = 1\nfor i = 1, 2 do\n'
    assert.equal("2\n\n", out)
    assert.matches("^stdin:1: kpl.view: [^\n]*nothing[^\n]*\nstdin:1: unexpected symbol[^\n]*\n.*eof", errors)
  end)

  it("keeps locals as one script would, and shares them with the closures that it made", function()
    local out, errors = piped [[
local n, unused = 1
local function bump() n = n + 1 end
bump() bump()
n, rawget(_G, "n")
local n = 10
bump()
do local n = 20 end
if n then return n end
local failed = error "no"
failed
]]
    assert.equal("3\tnil\n10\nnil\n\n", out)
    assert.matches("^stdin:1: no\n", errors)
    if jit then return end
    local constants = "local c <const> = 5; local s, d <const> = '<const>', 6\nc, s, d\n"
    assert.equal("5\t<const>\t6\n\n", (piped(constants)))
  end)

  it("runs the tutorial as it is pasted in", function()
    local blocks = {}
    for block in files.read("docs/tutorial.md"):gmatch "```lua\n(.-)```" do blocks[#blocks + 1] = block end
    local result = shell.kpl({ "-i" }, { stdin = table.concat(blocks) .. "'reached', n\n", cwd = files.temporary() })
    assert.equal("", result.stderr)
    assert.matches("reached\t1000\n", result.stdout)
  end)

  it("reads an expression on past a comment", function()
    assert.equal("3\n7\n--\n\n", (piped "1 --[[ one ]] + 2\n3 --[[ a ]] + 4 --- b -- c\n'--' -- d\n"))
  end)

  it("keeps the last result in _", function()
    assert.equal("6\t1\n7\n8\n\n", (piped "2 * 3, 1\nx = 1\nlocal _, y = 0, 0\n_ + 1\n_ + 1\n"))
  end)

  it("names the line of an error", function()
    local _, errors = piped "local v = kpl.view('int', 1)\nv[3]\nv[3] -- a comment\n1 +\nv[3]\nlocal x = v[3]\n"
    assert.equal("1 1 2 1 ", (errors:gsub("stdin:(%d+):[^\n]*\n", "%1 ")))
  end)

  it("points from ipairs to items", function()
    local out, errors = piped [[
for _, x in ipairs(kpl.view("int", 3)) do print(x) end
for i in ipairs { 4 } do print(i) end
]]
    assert.equal("1\n\n", out)
    assert.matches("^stdin:1: ipairs .*v:items%(%)", errors)
  end)

  it("takes a bare help as a call", function() assert.equal(piped "help()\n", (piped "help\n")) end)

  it("has help for a module, a method or a kind of file by its name", function()
    local out = piped 'help "fft"\nhelp "kpl.blas"\nhelp "io"\nhelp "mean"\nhelp "load_csv"\n'
    for _, words in ipairs { "fft.plan(", "blas.gemv(", "kpl.io.save_vtk(", "view:mean(", "finds its delimiter" } do
      assert.matches(words, out, 1, true)
    end
  end)

  it("has help for each built-in of kernels", function()
    local lines = { 'help "kpl_atomic_add"', 'help "KPL_TEAM_FOR"', 'help "kpl_team_copy_if"', 'help "cabs"' }
    for name in files.read("jit/front/built_ins.c"):match "built_in rows%[%].-};":gmatch "kpl_[%w_]+" do
      if name ~= "kpl_abs" then lines[#lines + 1] = ("help %q"):format(name) end -- That one is how abs is spelled.
    end
    local out = piped(table.concat(lines, "\n") .. "\n")
    assert.is_nil(out:match "There is no help[^\n]*")
    for _, words in ipairs { "kpl_atomic_add(p, x)", "the old value", "Shares a loop", "copy_if(a", "creal" } do
      assert.matches(words, out:gsub("%s+", " "), 1, true)
    end
  end)

  it("gives a function's signature and an example", function()
    local out = piped "help(kpl.view)\nhelp(kpl.view('int', 1).sub)\nhelp(kpl.max)\nhelp(print)\n"
    for _, words in ipairs {
      "kpl.view([label], type, shape, [opts])", '    local u = kpl.view("u", "double", { 64, 64 })', "view:sub(...)",
      "kpl.max([type])", "no help for a function",
    } do
      assert.matches(words, out, 1, true)
    end
  end)

  it("has help, with an example that is Lua, for every function of the module", function()
    local names = {}
    for prefix, family in pairs { [""] = kpl, ["io."] = kpl.io, ["tools."] = kpl.tools, ["algo."] = kpl.algo } do
      for name, member in pairs(family) do
        if type(member) == "function" then names[#names + 1] = "kpl." .. prefix .. name end
      end
    end
    local out, count = piped("help(" .. table.concat(names, ") print '@'\nhelp(") .. ") print '@'\n"), 0
    for text in out:gmatch "(.-)@\n" do
      count = count + 1
      assert.equal(names[count], text:match "^[%w_.]+")
      assert.is_function(assert(load(assert(text:match "\n\n(    .-)\n\n" or text:match "\n\n(    .*)", text))))
    end
    assert.equal(#names, count)
  end)

  it("has help for every method of a view", function()
    local listed = piped "help(kpl.view('int', 1))\n"
    local shown = converse {
      { "> ", "v = kpl.view('int', 1)\n" }, { "\n> ", "v:\t" }, { "zero_based", CTRL_C }, { "\n> ", CTRL_D },
    }
    for method in shown:match "all%s.*zero_based":gmatch "%S+" do
      assert.matches("view:" .. method .. "(", listed, 1, true)
    end
  end)
end)

describe("a progress bar", function()
  local script = 'local p = kpl.progress(4, "steps") for _ = 1, 2 do p:step(2) end p:close() p:close()'

  it("draws its start and its end on a terminal", function()
    local shown = converse({}, { "-e", script })
    assert.matches("^\rsteps %[%-+%]   0%% 0/4 .*\rsteps %[#+%] 100%% 4/4 0:0%d\27%[K\n$", shown)
  end)

  it("draws nothing elsewhere", function()
    assert.same({ status = 0, stdout = "", stderr = "" }, shell.kpl { "-e", script })
  end)

  it("refuses counts that are not whole, and steps after its close", function()
    support.raises(function() kpl.progress(2.5) end, "repl_spec.lua:", "total", "2.5")
    local bar = kpl.progress(0)
    support.raises(function() bar:step(-1) end, "count", "-1")
    bar:close()
    support.raises(function() bar:step() end, "closed")
  end)
end)
