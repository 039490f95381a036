-- Small first launches, which run a quick build while the optimiser works.
-- One space is enough.
-- CI: no-luajit

local support = require "spec.support"
local files, shell = support.files, support.shell

-- It holds back an optimised build until the file `go` exists, or for TENTHS of a second. It changes a
-- number in a quick build's source, so that a script can tell which has run.
local COMPILER = [[#!/bin/sh
case "$*" in *-O3*)
  for _ in $(seq "$TENTHS"); do [ -e go ] || sleep 0.1; done
  if [ -n "$FAIL_ONCE" ] && mkdir failed; then kill -TERM $$; fi ;;
*) sed -i s/12345/54321/ "$TMPDIR/kernel.c"
esac
exec cc "$@"
]]

local PRELUDE = [[
  local kpl = require "kpl"
  local x = kpl.view("double", 1)
  local function build(count, more, options)
    local body = "if (i == 0) x(0) = 12345;" .. (more or "")
    kpl.parallel_for(count or 1, { x = x }, body, options)
    io.write(x:get(0) == 12345 and "optimised " or "quick ")
  end
  local function go() assert(io.open("go", "w")):close() end
]]

describe("a first launch", function()
  local home, env

  local function start(script)
    files.write(home .. "/script.lua", PRELUDE .. script)
    return shell.kpl({ "script.lua" }, { cwd = home, env = env })
  end
  local function run(script) return shell.output(start(script)) end

  before_each(function()
    home = files.temporary()
    env = { KPL_CACHE_DIR = home .. "/cache", KPL_SPACE = "serial", KPL_ALSO_COMPILE = false, KPL_CHECKED = false }
    env.KPL_CC, env.KPL_COMPILE_JOBS, env.TENTHS = files.write(home .. "/compiler", COMPILER), "4", "600"
    shell.output(shell.run { "chmod", "+x", env.KPL_CC })
  end)

  it("does not wait for the optimiser, and leaves only its binary in the cache", function()
    assert.equal("quick quick ", run "build() build() go()")
    assert.equal(1, #files.list(env.KPL_CACHE_DIR))
    assert.equal("optimised ", run "build()")
  end)

  it("is followed by optimised ones as soon as those are ready", function()
    local script = "local write = io.write; io.write = type; repeat build() go() until x:get(0) == 12345; write 'done'"
    assert.equal("done", run(script))
  end)

  it("is followed by a wait if a later one is large", function()
    assert.equal("quick optimised ", run "build() go() build(1000000)")
  end)

  it("is followed by a wait if a later one is recorded", function()
    local script = [[
      local function launch() kpl.parallel_for(1, { x = x }, "x(0) = 12345;") end
      launch()
      io.write(("%d "):format(x:get(0)))
      go()
      kpl.graph(launch):launch()
      io.write(("%d"):format(x:get(0)))
    ]]
    assert.equal("54321 12345", run(script))
  end)

  it("is followed by a wait when the script reads the clock, or fences", function()
    env.TENTHS = "20"
    assert.matches("optimised $", run "build() kpl.time() build()")
    assert.matches("optimised $", run "build(1, ';') kpl.fence() build(1, ';')")
  end)

  it("waits if it is large, may be long, or could give other bits", function()
    env.TENTHS = "3"
    local script = [[
      build(1000000)
      build(1, "for (int k = 0; k < x(0); k++) {}")
      build(1, "f(0);", { use = { kpl.library "int f(int n) { return n ? f(n - 1) : 0; }" } })
      build(1, "if (x(0) < 0) x(0) = erfinv(x(0));")
      build(1, "", { math = "fast" })
    ]]
    assert.equal(("optimised "):rep(5), run(script))
  end)

  it("may have a short loop, and call a library", function()
    local library = "kpl.library 'int f(int n) { return n; } int g(int n) { return f(n); }'"
    local script = "build(1, 'for (int k = 0; k < 3; k++) g(k);', { use = { %s } }) go()"
    assert.equal("quick ", run(script:format(library)))
  end)

  it("waits if quick builds are turned off", function()
    env.KPL_COMPILE_JOBS, env.TENTHS = "0", "3"
    assert.equal("optimised ", run "build()")
  end)

  it("reports a mistake as it would without a quick build", function()
    local script = "go() kpl.parallel_for(1, { x = x }, 'x(0) = missing;')"
    local with = start(script).stderr
    env.KPL_COMPILE_JOBS = "0"
    assert.matches("missing", with)
    assert.equal(start(script).stderr, with)
  end)

  it("outlives an optimiser that was killed", function()
    env.FAIL_ONCE = "1"
    assert.equal("quick optimised ", run "build() go() build(1000000)")
  end)
end)
