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
