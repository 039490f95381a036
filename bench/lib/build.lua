-- Builds the peers that a run needs, with CMake.

local shell = require "lib.shell"

local build = {}

local function switch(name, on) return ("-D%s=%s"):format(name, on and "ON" or "OFF") end

--- Shows CMake's output only if it fails.
---@return boolean built
function build.peers(settings)
  if settings.prebuilt and settings.space == "cuda" or not next(settings.against) then return true end
  local folder = settings.build .. "/bench"
  io.stderr:write("bench/run: building the peers in ", folder, "\n")
  local cuda = switch("BENCH_CUDA", settings.space == "cuda")
  local kokkos = switch("BENCH_KOKKOS", settings.against.kokkos and not settings.prebuilt)
  for _, command in ipairs {
    { "cmake", "-S", settings.bench, "-B", folder, cuda, kokkos },
    { "cmake", "--build", folder, "--parallel", settings.threads },
  } do
    local output, status = shell.run(command)
    if status ~= 0 then
      io.stderr:write(output, "bench/run: the peers did not build\n")
      return false
    end
  end
  return true
end

return build
