-- Starts the kpl command on several ranks of this host.
--
--   launch.missing                      why MPI cannot be tested here, or nil
--   launch.run(ranks, words [, cwd])    as shell.kpl; with nil for `ranks`, there is no launcher
--   launch.start(ranks, words [, cwd])  the same for any program
--   launch.script(ranks, source)        the source may use `kpl` and `mpi`, and keeps its line numbers

local support = require "spec.support"
local files, shell = support.files, support.shell

local launch = {}

if not files.exists(files.build .. "/libkpl-mpi.so") or shell.run { "sh", "-c", "command -v mpirun" }.status ~= 0 then
  launch.missing = "MPI is not installed"
end

-- Open MPI's settings for more ranks than cores, for containers, and for using shared memory and loopback alone.
local environment = {
  OMPI_ALLOW_RUN_AS_ROOT = "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = "1",
  OMPI_MCA_rmaps_base_oversubscribe = "1",
  PRTE_MCA_rmaps_default_mapping_policy = ":oversubscribe",
  OMPI_MCA_mpi_yield_when_idle = "1",
  OMPI_MCA_pml = "ob1",
  OMPI_MCA_btl = "self,vader",
  OMPI_MCA_btl_vader_single_copy_mechanism = "none",
  OMPI_MCA_oob_tcp_if_include = "lo",
  OMPI_MCA_plm_rsh_agent = "false",
  OMPI_MCA_odls_base_sigkill_timeout = "0",
  OMP_NUM_THREADS = false,
  ASAN_OPTIONS = "detect_leaks=0", -- MPI keeps memory until the process ends
}

function launch.start(ranks, words, cwd)
  local line = ranks and { "mpirun", "-n", ranks } or {}
  for _, word in ipairs(words) do line[#line + 1] = word end
  return shell.run(line, { env = environment, cwd = cwd, timeout = 200 })
end

function launch.run(ranks, words, cwd) return launch.start(ranks, { shell.command, support.unpack(words) }, cwd) end

function launch.script(ranks, source)
  local folder = files.temporary()
  files.write(folder .. "/script.lua", 'local kpl, mpi = require "kpl", require "kpl.mpi"; ' .. source)
  return launch.run(ranks, { "script.lua" }, folder)
end

return launch
