-- A rank's share of its node: its GPU and its threads, under each launcher and in a container.
-- One space is enough.
-- CI: no-luajit

local support = require "spec.support"
local files, shell = support.files, support.shell

local function assignments(words)
  local line = { "env", "-i", "ASAN_OPTIONS=detect_leaks=0" }
  for word in words:gmatch "%S+" do line[#line + 1] = word end
  return line
end

--- Of 4096 cores. `tree` holds the text of files, by path.
local function threads(variables, tree)
  local root, line = files.temporary(), assignments("SLURM_CPUS_ON_NODE=4096 " .. variables)
  for path, text in pairs(tree or {}) do
    shell.output(shell.run { "mkdir", "-p", root .. path:match "^(.*)/" })
    files.write(root .. path, text)
  end
  line[#line + 1] = files.build .. "/spec/node/kpl-node-share"
  line[#line + 1] = root
  return tonumber(shell.output(shell.run(line)))
end

local function default_space(variables)
  local line = assignments("KPL_SIM_DEVICES=4 " .. variables)
  local script = "io.write(kpl.space():name(), ' ', kpl.space('openmp'):concurrency())"
  for _, word in ipairs { "LD_LIBRARY_PATH=" .. files.build .. "/sim/cuda", shell.command, "-e", script } do
    line[#line + 1] = word
  end
  return shell.output(shell.run(line))
end

describe("rank 6 of the 2048 on its node takes GPU 2 of 4, and 2 cores of 4096,", function()
  local in_slurm = " SLURM_LOCALID=0 SLURM_STEP_TASKS_PER_NODE=1"
  for launcher, variables in pairs {
    ["Open MPI"] = "OMPI_COMM_WORLD_LOCAL_RANK=6 OMPI_COMM_WORLD_LOCAL_SIZE=2048" .. in_slurm,
    Hydra = "MPI_LOCALRANKID=6 MPI_LOCALNRANKS=2048" .. in_slurm,
    MVAPICH = "MV2_COMM_WORLD_LOCAL_RANK=6 MV2_COMM_WORLD_LOCAL_SIZE=2048" .. in_slurm,
    PALS = "PALS_LOCAL_RANKID=6 PALS_LOCAL_SIZE=2048",
    ["Cray's PMI"] = "PMI_LOCAL_RANK=6 PMI_LOCAL_SIZE=2048",
    Flux = "FLUX_TASK_LOCAL_ID=6 FLUX_JOB_SIZE=6144 FLUX_JOB_NNODES=3" .. in_slurm,
    srun = "SLURM_LOCALID=6 SLURM_NODEID=4 SLURM_STEP_TASKS_PER_NODE=8(x3),16,2048(x2),4",
  } do
    it("under " .. launcher, function()
      assert.equal("cuda:2 1", default_space(variables))
      assert.equal(2, threads(variables))
    end)
  end
end)

describe("the default thread count", function()
  local version_2 = {
    ["/proc/self/cgroup"] = "0::/pod/job\n",
    ["/sys/fs/cgroup/pod/job/cpu.max"] = "max 100000\n",
    ["/sys/fs/cgroup/pod/cpu.max"] = "750000 100000\n",
  }

  it("is every core, with no launcher, or with variables that make no sense", function()
    assert.equal(4096, threads "")
    for _, list in ipairs { "x", "4(x", "4(x-1),", "4" } do
      assert.equal(4096, threads("SLURM_NODEID=9 SLURM_STEP_TASKS_PER_NODE=" .. list))
    end
  end)

  it("is capped by the quota of any control group above the process, rounded up", function()
    assert.equal(8, threads("", version_2))
  end)

  it("is capped by a quota of version 1, whose group a container does not see", function()
    local function with_quota(quota)
      return threads("", {
        ["/proc/self/cgroup"] = "5:memory:/docker/1\n4:cpu,cpuacct:/docker/1\n",
        ["/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us"] = quota,
        ["/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us"] = "100000\n",
      })
    end
    assert.same({ 2, 4096 }, { with_quota "200000\n", with_quota "-1\n" })
  end)

  it("shares a quota among the ranks", function() assert.equal(2, threads("PMI_LOCAL_SIZE=4", version_2)) end)

  it("is left to OMP_NUM_THREADS, if that is set", function()
    assert.equal(4096, threads("OMP_NUM_THREADS=4096 PMI_LOCAL_SIZE=4", version_2))
  end)
end)
