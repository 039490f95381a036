-- Device views, with an MPI that says it can take them: cuda_aware.c, over the simulated driver.
-- One space is enough.
-- CI: no-luajit

local launch = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

local function exchange(setting)
  local script = [[
    local mpi = require "kpl.mpi"
    local v = kpl.from_table("int", { 1, 2, 3 * mpi.rank() })
    if mpi.rank() == 1 then mpi.send(v, 0) else mpi.recv(v, 1) end
    local grid = mpi.grid(4)
    local u = grid:view "int":fill(4 + mpi.rank())
    grid:exchange(u)
    if mpi.rank() == 0 then print(table.concat(v:to_table()) .. u[1] .. u[2]) end]]
  return shell.output(launch.start(2, {
    "env", "LD_PRELOAD=" .. files.build .. "/spec/mpi/libkpl-spec-cuda-aware.so",
    "LD_LIBRARY_PATH=" .. files.build .. "/sim/cuda", "KPL_SIM_DEVICES=2", "KPL_MPI_DIRECT=" .. setting,
    shell.command, "--space", "cuda", "-e", script,
  }))
end

describe("a device view", function()
  if launch.missing then return pending(launch.missing) end
  if support.sanitized then
    return it("reaches MPI", function() pending "the sanitizer must be the first library to be loaded" end)
  end

  it("goes through the host by default", function() assert.equal("12345\n", exchange "") end)

  it("goes straight to MPI on request, in memory that it can share and with its context current", function()
    local output = exchange "1"
    assert.matches("12345\n", output)
    assert.equal(6, select(2, output:gsub("direct\n", "")))
  end)
end)
