-- The command: its options, scripts, exit statuses and crashes.
-- One space is enough.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

local function fails(status, result, ...)
  assert.message(result.stderr).equal(status, result.status)
  for _, words in ipairs { ... } do assert.matches(words, result.stderr, 1, true) end
end

describe("the command", function()
  it("gives a script its arguments as lua does", function()
    local words = { flags = { "--threads", 1 }, args = { "a b", "--help" } }
    local result = shell.script("print(arg[-2], arg[0], #arg, ...)", words)
    assert.equal("--threads\tscript.lua\t2\ta b\t--help\n", shell.output(result))
  end)

  it("runs each -e in order and then the script, which may be standard input", function()
    local result = shell.kpl({ "-e", "x = 1", "-ey = x + 1", "-", "z" }, { stdin = "print(x, y, ...)" })
    assert.equal("1\t2\tz\n", shell.output(result))
    assert.equal("piped\n", shell.output(shell.kpl({}, { stdin = "print 'piped'" })))
    assert.equal("", shell.output(shell.kpl({ "-e", "" }, { stdin = "print 'unread'" })))
  end)

  it("sets no global for a script, and loads C modules", function()
    assert.equal("nil\tfunction\n", shell.output(shell.script 'print(kpl, type(require("lfs").dir))'))
  end)

  it("exits with 1 and the script's own frames after an error", function()
    local result = shell.script 'local kpl = require "kpl"\nlocal function f()\n  kpl.view("double", 2.5)\nend\nf()'
    fails(1, result, "kpl: script.lua:3: kpl.view: the shape must be a whole number, not 2.5", "script.lua:5:")
    assert.not_matches("run.lua", result.stderr, 1, true)
    fails(1, shell.script "x = = 1", "script.lua:1:")
    fails(1, shell.script "error {}", "a table value")
    fails(1, shell.script "error(setmetatable({}, { __tostring = function() return 'mine' end }))", "kpl: mine")
    fails(1, shell.kpl { "missing.lua" }, "missing.lua")
    fails(7, shell.script "os.exit(7)")
  end)

  it("exits with 2 after wrong usage, and runs nothing", function()
    for _, case in ipairs {
      { "unknown option --spaec", "--spaec", "serial" },
      { "--threads needs a value", "--threads" },
      { "--space needs a value", "--space=" },
      { "--explain takes no value", "--explain=1" },
      { "-e needs some code", "-e" },
      { "many", "--threads", "many" },
      { "nowhere", "--space", "nowhere" },
      { "12X", "--memory-limit", "12X" },
    } do
      local result = shell.kpl { "-e", "print 'ran'", support.unpack(case, 2) }
      fails(2, result, case[1])
      assert.equal("", result.stdout)
    end
  end)

  it("lets options override variables, also after kpl.finalize", function()
    local result = shell.kpl({ "--space=openmp", "--threads", 5, "-e", [[
      for _ = 1, 2 do print(kpl.space():name(), kpl.space():concurrency()); kpl.finalize() end
    ]] }, { env = { KPL_SPACE = "nowhere", KPL_THREADS = "2" } })
    assert.equal("openmp\t5\nopenmp\t5\n", shell.output(result))
  end)

  it("describes itself, and documents every option that it has", function()
    local version = ("kpl %s (%s"):format(kpl.version, jit and "LuaJIT" or _VERSION)
    assert.matches(version, shell.output(shell.kpl { "--version" }), 1, true)
    assert.matches("openmp", shell.output(shell.kpl({ "--info" }, { stdin = "error 'read'" })))
    local manual, count = files.read "docs/command.md", 0
    for option in shell.output(shell.kpl { "--help" }):gmatch "\n  (%-[%a-]+)" do
      assert.matches("`" .. option, manual, 1, true)
      count = count + 1
    end
    assert.is_true(count >= 15)
  end)

  it("keeps kernels and their source where it is told, and clears the cache", function()
    local cache, dump = files.temporary(), files.temporary()
    local launch = [[
      for _, event in ipairs(kpl.tools.record(function() kpl.parallel_for(1, {}, "") end, { "compiles" })) do
        if event.kind == "end_compile" then print(event.cached) end
      end]]
    local function run(...) return shell.output(shell.kpl { "--space", "serial", "--cache-dir", cache, ... }) end
    assert.equal("false\n", run("--dump-source", dump, "-e", launch))
    assert.is_true(#files.list(dump) > 0)
    assert.equal("true\n", run("-e", launch))
    assert.equal("", run "--clear-cache")
    assert.equal("false\n", run("-e", launch))
  end)

  it("prints the profile however the script ends", function()
    for ending, status in pairs { [""] = 0, ["os.exit(3)"] = 3, ["os.exit(0, true)"] = 0, ["error 'x'"] = 1 } do
      fails(status, shell.kpl { "--profile", "-e", "kpl.parallel_for('counted', 1, {}, '') " .. ending }, "counted")
    end
  end)

  it("reads a script with a byte-order mark, a #! line and CRLF line ends like any other", function()
    local lines = {
      'local kpl = require "kpl"', "print(#[[", "a", "]])", "kpl.parallel_for(1, {}, [[", "int a;", "a = oops;", "]])",
    }
    for _, start in ipairs { "--", "\239\187\191--", "#!/usr/bin/env kpl", "\239\187\191#!/usr/bin/env kpl" } do
      local result = shell.script(start .. "\r\n" .. table.concat(lines, "\r\n"))
      fails(1, result, "script.lua:8:", "oops")
      assert.equal("2\n", result.stdout)
    end
  end)

  it("needs neither Lua, libedit, libpng nor MPI to start", function()
    local needed = shell.output(shell.run { "ldd", shell.command })
    assert.matches("libkpl", needed)
    for _, name in ipairs { "liblua", "libedit", "libpng", "libmpi" } do assert.not_matches(name, needed) end
  end)
end)

describe("a crash", function()
  local wild = [[
    local kpl = require "kpl"
    local x = kpl.view("x", "double", 4)
    kpl.parallel_for("wild", 4, { x = x, far = kpl.int64(2 ^ 44) }, "x(i + far) = 1;")]]

  it("inside a kernel names the kernel and suggests --checked, which names the view", function()
    local result = shell.script(wild, { flags = { "--space", "openmp" } })
    assert.matches("kernel 'wild' crashed with a segmentation fault.*%-%-checked", result.stderr)
    if not support.sanitized then assert.equal(128 + 11, result.status) end
    fails(1, shell.script(wild, { flags = { "--space", "openmp", "--checked" } }), "script.lua:3:", "wild", "'x'")
  end)

  it("outside a kernel blames none", function()
    local result = shell.script [[
      require("kpl").parallel_for("innocent", 1, {}, "")
      io.popen("kill -BUS $PPID"):close()]]
    assert.not_equal(0, result.status)
    assert.not_matches("innocent", result.stderr)
  end)
end)
