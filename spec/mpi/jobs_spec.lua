-- Whole MPI jobs: how they start and end, and the heat solver across ranks.
-- One space is enough.

local launch = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

describe("an MPI job", function()
  if launch.missing then return pending(launch.missing) end

  local function fails(result, ...)
    assert.is_true(result.status ~= 0 and result.status ~= 124, "status " .. result.status)
    support.raises(function() error(result.stderr) end, ...)
  end

  it("is one rank with no launcher", function()
    assert.equal("0\t1\n", shell.output(launch.script(nil, "print(mpi.rank(), mpi.size())")))
  end)

  it("ends with the message and the rank when one rank raises", function()
    local result = launch.script(3, 'if mpi.rank() == 2 then error "it broke" end\nmpi.barrier()')
    fails(result, "rank 2", "script.lua:1: it broke")
  end)

  it("ends when one rank exits with a failure", function()
    fails(launch.script(2, "if mpi.rank() == 1 then os.exit(3) end\nmpi.barrier()"), "rank 1", "status 3")
  end)

  it("does not wait for a rank that has ended", function()
    local result = launch.script(2, [[
      if mpi.rank() == 1 then return end
      print(select(2, pcall(mpi.recv, kpl.view("double", 1), 1)))
      mpi.barrier()
    ]])
    fails(result, "script.lua:3", "rank 1 has ended without making this call")
    assert.matches("rank 1 has ended without sending", result.stdout)
  end)

  it("fails at the line of an exchange that never had its wait, and does not wait for a rank that has ended", function()
    fails(launch.script(nil, 'local grid = mpi.grid(8)\ngrid:start_exchange(grid:view "int")'),
      "script.lua:2: the script ended without waiting for this exchange")
    local result = launch.script(2, [[
      if mpi.rank() == 1 then return end
      local grid = mpi.grid(40000, { halo = 20000 })
      print(select(2, pcall(grid.exchange, grid, grid:view "double")))
      grid:start_exchange(grid:view "double")
    ]])
    fails(result, "script.lua:4: the script ended without waiting")
    assert.matches("rank 1 has ended without making this exchange", result.stdout)
  end)

  it("leaves the earlier file whole if it is killed while it saves, and no rank holds the whole grid", function()
    local folder = files.temporary()
    files.write(folder .. "/save.lua", [[
      local kpl, mpi = require "kpl", require "kpl.mpi"
      local function peak() return io.open("/proc/self/status"):read("*a"):match "VmHWM:%s*(%d+)" / 1024 end
      local grid = mpi.grid { 2048, 2048 }
      local u = grid:view "double":fill(1 + mpi.rank())
      grid:save_hdf5("state.h5", { step = 0 }) -- this opens the library
      local before = peak()
      grid:save_hdf5("state.h5", { u = u })
      if mpi.rank() == 0 then
        print(peak() - before)
        io.stdout:flush()
        kpl.tools.listen(function() os.execute "kill -9 $PPID" end, { "copies" })
      end
      grid:save_hdf5("state.h5", { v = u })]])
    local result = launch.run(2, { "save.lua" }, folder)
    assert.is_true(result.status ~= 0 and result.status ~= 124, "status " .. result.status)
    assert.is_true(support.sanitized or tonumber(result.stdout:match "^%S+") < 12, "of a grid of 32 MiB")
    assert.equal(1, #files.list(folder, "%.part$"))
    local u = require("kpl").io.load_hdf5(folder .. "/state.h5", "u")
    assert.same({ 1, 2 }, { u:get(1023, 2047), u:get(1024, 0) })

    local function parts_after_saving(name)
      require("kpl").io.save_hdf5(folder .. "/" .. name, { step = 1 })
      return #files.list(folder, "%.part$")
    end
    assert.equal(1, parts_after_saving "state.h5", "its writer may still be alive")
    shell.output(shell.run({ "touch", "-d", "2 minutes ago", files.list(folder, "%.part$")[1] }, { cwd = folder }))
    assert.equal(1, parts_after_saving "other.h5")
    assert.equal(0, parts_after_saving "state.h5")
  end)

  it("shares the cores among the ranks of a node", function()
    local source = 'local n = mpi.allreduce(kpl.space("openmp"):concurrency()); if mpi.rank() == 0 then print(n) end'
    local cores = tonumber(shell.output(shell.run({ "nproc" }, { env = { OMP_NUM_THREADS = false } })))
    assert.is_true(tonumber(shell.output(launch.script(3, source))) <= math.max(cores, 3))
  end)

  describe("that solves the heat equation", function()
    local function solve(ranks, steps, folder)
      local output = shell.output(launch.run(ranks, { files.root .. "/examples/heat_mpi.lua", 11, steps }, folder))
      return assert(files.read(("%s/heat_mpi-%d.npy"):format(folder, steps))), output
    end

    local alone
    setup(function() alone = solve(nil, 30, files.temporary()) end)

    it("gives the bits of one process on blocks of unequal size", function()
      assert.is_true(alone == solve(4, 30, files.temporary()))
    end)

    it("ends with the same bits after a restart on other ranks", function()
      local folder = files.temporary()
      solve(2, 13, folder)
      local restarted, output = solve(3, 30, folder)
      assert.matches("steps 13 to 30", output)
      assert.is_true(alone == restarted)
      assert.same({ "heat_mpi-30.npy", "heat_mpi-latest.npy" }, files.list(folder))
    end)
  end)
end)
