-- The disk cache, as separate processes see it.
-- One space is enough.
-- CI: no-luajit

local lfs = require "lfs"
local support = require "spec.support"
local files, shell = support.files, support.shell

local SCRIPT = [[
  local kpl = require "kpl"
  local events = kpl.tools.record(function()
    local options = { use = { kpl.library '#include "factor.h"' }, math = arg[1] }
    kpl.parallel_for(1, {}, 'printf("%d ", 6 * FACTOR);', options)
  end, { "compiles" })
  io.write(events[#events].cached and "cached" or "compiled")
]]

describe("the cache", function()
  local home, cache, env

  local function sh(line, ...) return shell.run({ "sh", "-c", line, "sh", ... }, { cwd = home, env = env }) end
  local function kpl(...) return shell.kpl({ ... }, { cwd = home, env = env }) end
  local function run(...) return shell.output(kpl("script.lua", ...)) end
  local function entry() return cache .. "/" .. assert(files.list(cache)[1]) end

  --- A compiler that runs a shell command first.
  local function wrap_compiler(command)
    env.KPL_CC = files.write(home .. "/my cc", "#!/bin/sh\n" .. command .. '\nexec cc "$@"\n')
    shell.output(sh 'chmod +x "my cc"')
  end

  before_each(function()
    home = files.temporary()
    cache = home .. [[/it's a "cache"/$(kpl)]]
    env = { KPL_CACHE_DIR = cache, KPL_SPACE = "serial", KPL_ALSO_COMPILE = false, KPL_CC = false, TMPDIR = home }
    files.write(home .. "/script.lua", SCRIPT)
    files.write(home .. "/factor.h", "#define FACTOR 2\n")
  end)

  it("makes a private folder, and spares a second run the compiler", function()
    wrap_compiler "echo >>calls"
    assert.same({ "12 compiled", "12 cached" }, { run(), run() })
    assert.equal("\n", files.read(home .. "/calls"))
    assert.equal("rwx------", lfs.attributes(cache, "permissions"))
    assert.matches("(1 kernel, ", shell.output(kpl "--info"), 1, true)
  end)

  it("needs no compiler once it is warm", function()
    run()
    env.PATH = home
    assert.equal("12 cached", run())
    env.KPL_CC = "/nowhere/cc"
    assert.equal("12 cached", run())
    assert.matches("cannot find the C compiler '/nowhere/cc'", kpl("script.lua", "fast").stderr)
  end)

  it("compiles again when an included file, an option or the compiler changes", function()
    wrap_compiler ""
    run()
    files.write(home .. "/factor.h", "#define FACTOR 3\n")
    assert.same({ "18 compiled", "18 compiled" }, { run(), run "contract" })
    wrap_compiler "# a later release"
    assert.same({ "18 compiled", "18 cached" }, { run(), run() })
  end)

  it("keeps no kernel that reads a header from the compiler's search path", function()
    env.CPATH = home
    files.write(home .. "/factor.h", "#include <outside.h>\n")
    files.write(home .. "/outside.h", "#define FACTOR 5\n")
    assert.equal("30 compiled", run())
    files.write(home .. "/outside.h", "#define FACTOR 6\n")
    assert.equal("36 compiled", run())
  end)

  it("replaces an entry that is empty, truncated, corrupt or another kernel's", function()
    run "fast"
    local other = files.read(entry())
    os.remove(entry())
    run()
    local whole = files.read(entry())
    local flipped = whole:sub(1, 999) .. string.char((whole:byte(1000) + 1) % 256) .. whole:sub(1001)
    for _, damaged in ipairs { "", whole:sub(1, -2), flipped, other } do
      files.write(entry(), damaged)
      assert.equal("12 compiled", run())
    end
    assert.equal("12 cached", run())
  end)

  it("is right when many processes compile one kernel at once", function()
    local output = shell.output(sh('for n in 1 2 3 4 5 6; do "$1" script.lua & done; wait', shell.command))
    assert.equal(6, select(2, output:gsub("12 c", "")))
    assert.same({ 1, "12 cached" }, { #files.list(cache), run() })
  end)

  it("is right after a process is killed while it compiles", function()
    wrap_compiler 'mkdir once 2>/dev/null && kill -KILL "$PPID" && exit'
    assert.equal(137, kpl("script.lua").status)
    assert.same({ "12 compiled", "12 cached" }, { run(), run() })
  end)

  it("costs only speed when its folder cannot be made or written", function()
    env.KPL_CACHE_DIR = home .. "/script.lua/cache"
    assert.equal("12 compiled", run())
    env.KPL_CACHE_DIR, env.XDG_CACHE_HOME, env.HOME = false, false, false
    assert.equal("12 compiled", run())
    env.KPL_CACHE_DIR = "/proc/self" -- read-only even for root
    assert.equal("12 compiled", run())
  end)

  it("is under XDG_CACHE_HOME, or else HOME", function()
    env.KPL_CACHE_DIR, env.XDG_CACHE_HOME, env.HOME = false, home .. "/xdg", home
    assert.matches(home .. "/xdg/kpl", shell.output(kpl "--info"), 1, true)
    env.XDG_CACHE_HOME = false
    assert.matches(home .. "/.cache/kpl", shell.output(kpl "--info"), 1, true)
  end)

  it("does not trust a folder or an entry that others can write to", function()
    run()
    shell.output(sh('chmod 666 "$1"', entry()))
    assert.same({ "12 compiled", "12 cached" }, { run(), run() })
    shell.output(sh('chmod 777 "$1"', cache))
    assert.same({ "12 compiled", "12 compiled" }, { run(), run "fast" })
    assert.equal(1, #files.list(cache))
    assert.matches("another user can write", shell.output(kpl "--info"))
  end)

  it("drops the least recently used entries, and old drafts, to stay within its bound", function()
    run()
    local shelf = files.list(cache)[1]:sub(1, 1)
    os.remove(entry())
    local planted = support.list(4, function(n) return ("%s/%s%031d-%016d.kpl"):format(cache, shelf, n, 0) end)
    planted[5] = cache .. "/.kpl-1-1.part"
    for n, path in ipairs(planted) do
      shell.output(sh('truncate -s 15M "$1"', path))
      lfs.touch(path, 1000000 * n, 1000000 * n)
    end
    assert.same({ "12 compiled", "12 cached" }, { run(), run() })
    for n, kept in ipairs { false, false, true, true, false } do assert.equal(kept, files.exists(planted[n])) end
  end)

  it("is cleared of our entries and nothing else", function()
    run()
    files.write(cache .. "/notes.kpl", "mine")
    shell.output(kpl "--clear-cache")
    assert.same({ "notes.kpl" }, files.list(cache))
  end)
end)
