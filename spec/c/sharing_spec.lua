-- A host that shares its engine with Lua states: the cases of sharing.c.
-- One space is enough.
-- CI: sanitizers
local mpi = require "spec.mpi.launch"
local support = require "spec.support"
local shell, files = support.shell, support.files

local version = jit and "5.1" or "5.4"
local program = files.build .. "/spec/c/kpl-sharing-" .. version

--- Returns what the case prints on standard error.
local function case(name, env)
  env = env or {}
  env.KPL_SPACE, env.GLIBC_TUNABLES = env.KPL_SPACE or "openmp", "glibc.malloc.tcache_count=0"
  env.LUA_CPATH, env.LUA_CPATH_5_4 = ("%s/lua/%s/?.so"):format(files.build, version), false
  local result = shell.run({ program, name }, { env = env })
  shell.output(result)
  return result.stderr
end

local function simulated_cuda() return { KPL_SPACE = "cuda", LD_LIBRARY_PATH = files.build .. "/sim/cuda" } end

describe("a script on its host's engine", function()
  it("has the host's memory limit, and gives up its garbage when the host needs room", function() case "settings" end)
  it("trades views with the host, but none that is freed or of another engine", function() case "views" end)

  it("hears the host's events, whatever became of its coroutines, and a listener's error is shown once", function()
    assert.equal("kpl: a listener failed: script.lua:1: deaf\n", case "listeners")
  end)

  it("leaves nothing behind when its state is closed", function() case "state_first" end)
  it("can be opened and closed 200 times, and the process gains no memory", function() case "cycles" end)
  it("gets errors once the engine is destroyed, until it is given another", function() case "engine_first" end)
  it("releases only what is its own in kpl.finalize()", function() case "finalize" end)
  it("may be finalized, or lose its engine, in a finalizer", function() case "finalizers" end)

  it("leaves its host's engine usable, wherever Lua's memory runs out", function()
    if jit then return pending "LuaJIT's own lua_close can crash after its memory has run out" end
    case "no_memory"
  end)

  it("shares views and events with a second state", function() case "two_states" end)

  it("finds the submodules with no search path, and its warnings are shown", function()
    assert.matches("^script.lua:3: .*warning", case "submodules")
  end)

  it("can use MPI", function()
    if mpi.missing then return pending(mpi.missing) end
    shell.output(mpi.start(2, { program, "mpi" }))
  end)

  it("orders its expressions with the work on the host's own instance", function()
    case("instance", simulated_cuda())
  end)
end)

describe("a script's own engine", function()
  it("can be used by its host and lent to another state, and lasts until lua_close", function()
    case "scripts_engine"
  end)
end)
