-- kpl on large copies between ordinary host memory and a GPU.

local kpl = require "kpl"
local problem = require "lib.problem"
local timing = require "lib.timing"

local function bytes(size) return 4 * size.n end

local function upload(size)
  local device = problem.waves("device", bytes(size) / 8)
  local host = kpl.create_mirror_view_and_copy(device)
  kpl.deep_copy(device, 0)
  local seconds = timing.slow_median(function() kpl.deep_copy(device, host) end)
  return seconds, problem.formulas("basics"):check_close(device, "wave(i)")
end

local function download(size)
  local device = problem.waves("device", bytes(size) / 8)
  local host = kpl.create_mirror(device)
  local seconds = timing.slow_median(function() kpl.deep_copy(host, device) end)
  kpl.deep_copy(device, 0)
  kpl.deep_copy(device, host)
  return seconds, problem.formulas("basics"):check_close(device, "wave(i)")
end

---@type Row[]
return {
  { name = "upload", run = upload, bytes = bytes, gpu_only = true },
  { name = "download", run = download, bytes = bytes, gpu_only = true },
}
