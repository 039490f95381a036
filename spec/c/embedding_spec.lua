-- The engine as a guest in other programs: host.c and lua_host.c.
-- One space is enough.
local support = require "spec.support"
local shell, files = support.shell, support.files

-- The C library counts the blocks in its per-thread cache as in use.
local exact_heap = "glibc.malloc.tcache_count=0"

local function host(test, env)
  env = env or {}
  env.KPL_SPACE, env.GLIBC_TUNABLES = env.KPL_SPACE or "openmp", exact_heap
  return shell.output(shell.run({ files.build .. "/spec/c/kpl-host", test }, { env = env, cwd = files.temporary() }))
end

local function lua_host(test)
  local version = jit and "5.1" or "5.4"
  local cpath = ("%s/lua/%s/?.so"):format(files.build, version)
  local env = { KPL_SPACE = "openmp", LUA_CPATH = cpath, LUA_CPATH_5_4 = false, GLIBC_TUNABLES = exact_heap }
  shell.output(shell.run({ files.build .. "/spec/c/kpl-lua-host-" .. version, test }, { env = env }))
end

local function simulated_cuda()
  return { KPL_SPACE = "cuda", LD_LIBRARY_PATH = files.build .. "/sim/cuda", KPL_SIM_DEVICES = 2 }
end

describe("a host with Lua states of its own", function()
  it("opens, runs and closes one 200 times, and gains no memory, files or threads", function() lua_host "cycles" end)
  it("keeps several on several threads, and closes them in any order", function() lua_host "threads" end)
end)

-- The rest involve no Lua, so one interpreter is enough.
if jit then return end

describe("a C host", function()
  it("opens, runs and closes an engine 200 times, and gains no memory, files or threads", function() host "cycles" end)

  it("passes records and lists, and hears of warnings", function() host "arguments" end)

  it("compiles on several threads at once, hands engines between them, and closes them in any order", function()
    host("threads", { KPL_CACHE_DIR = files.temporary() })
  end)

  it("keeps its signal handlers and mask, and can compile with SIGCHLD ignored", function()
    host("signals", { KPL_CACHE_DIR = files.temporary() })
  end)

  it("keeps its rounding and its denormals, even after a fast-math kernel", function() host "floating_point" end)

  it("keeps a locale with a decimal comma, which reaches no source, setting or report", function()
    local folder = files.temporary()
    local definition = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3;3\nEND LC_NUMERIC\n'
    shell.run { "localedef", "--force", "-i", files.write(folder .. "/definition", definition), folder .. "/comma" }
    if not files.exists(folder .. "/comma/LC_NUMERIC") then return pending "localedef cannot make a locale here" end
    local env = { LOCPATH = folder, LC_ALL = false, LC_NUMERIC = "comma", KPL_CACHE_DIR = files.temporary() }
    local report = host("decimal_comma", env)
    assert.matches("peak memory   1.2 MiB", report, 1, true)
    assert.does_not.match("%d,%d", report)
  end)

  it("keeps its current CUDA context", function() host("cuda_context", simulated_cuda()) end)

  it("can use a CPU in the child of a fork", function() assert.equal("works\nworks\n", host "fork") end)

  it("is told that a GPU does not survive a fork", function()
    local words = host("fork", simulated_cuda())
    assert.matches("^[^\n]*fork[^\n]*\n.*fork", words)
    assert.does_not.match("index", words)
  end)
end)
