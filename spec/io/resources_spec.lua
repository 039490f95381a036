-- What files and libraries ask of the machine: memory, room on the disk, and the libraries themselves.
-- CI: no-luajit

local support = require "spec.support"
local files, shell = support.files, support.shell

describe("saving and loading", function()
  local it = support.it_if(it, pending, function()
    require("kpl").io.load_npz "spec/io/stored/arrays.npz"
    require("kpl").io.load_hdf5 "spec/io/stored/state.h5"
  end)

  it("take far less than 64 MiB beyond a strided view of 96 MiB", function()
    if support.small or support.sanitized then return pending "a simulator or a sanitizer has memory of its own" end
    local grown = shell.output(shell.script [[
      local kpl = require "kpl"
      local function peak() return io.open("/proc/self/status"):read("*a"):match "VmHWM:%s*(%d+)" / 1024 end
      local function round_trips(u)
        kpl.io.save("u", u)
        kpl.io.load("u", { into = u })
        kpl.io.load_raw("u", "double", u:shape(), { into = u })
        kpl.io.save_npz("u", { u = u })
        kpl.io.load_npz("u", "u", { into = u })
        kpl.io.save_hdf5("u", { u = u })
        kpl.io.load_hdf5("u", "u", { into = u })
        kpl.io.save_vtk("u.vti", { cell = { u = u } })
      end
      local function strided(m, n) return kpl.view("double", { m, n + 1 }):sub(kpl.ALL, { 0, n }) end
      kpl.configure { memory_limit = (96 + 32) * 2 ^ 20 } -- which counts the temporaries on a GPU
      local u = strided(3 * 1024, 4096)
      round_trips(strided(3, 4))
      local before = peak()
      round_trips(u)
      local rows = u:sub({ 0, 200 }, kpl.ALL) -- several pieces; text is slow
      kpl.io.save_csv("u", rows)
      kpl.io.load_csv("u", { into = rows })
      print(peak() - before)
    ]])
    -- A GPU's compiler takes the host's memory too.
    assert.is_true(tonumber(grown) < 32 or require("kpl").space():is_gpu(), grown)
  end)

  it("leave the old file whole when the disk is full", function()
    local folder = files.temporary()
    files.write(folder .. "/script.lua", [[
      local kpl = require "kpl"
      local u = kpl.view("double", { 300, 300 }, { space = "host" })
      for save, what in pairs { hdf5 = { u = u }, npz = { u = u }, csv = u, vtk = { cell = { u = u } } } do
        print(select(2, pcall(kpl.io["save_" .. save], "kept", what)))
      end
      kpl.io.save_hdf5("small", { t = 1 })
      assert(kpl.io.load_hdf5("small").t == 1 and os.remove "small")
    ]])
    files.write(folder .. "/kept", "precious")
    local limited = 'trap "" XFSZ; ulimit -f 64; exec "$0" --space serial script.lua'
    local printed = shell.output(shell.run({ "sh", "-c", limited, shell.command }, { cwd = folder }))
    assert.equal(4, select(2, printed:gsub("cannot save[^\n]*File too large", "")), printed)
    assert.equal("precious", files.read(folder .. "/kept"))
    assert.same({ "kept", "script.lua" }, files.list(folder))
  end)
end)

describe("a library that does not load", function()
  it("is an error that names its package, and --info says so", function()
    local folder = files.temporary()
    for _, name in ipairs { "libhdf5.so.320", "libzip.so.5", "libfftw3_omp.so.3", "libopenblas.so.0" } do
      shell.output(shell.run { "cc", "-shared", "-x", "c", "/dev/null", "-o", folder .. "/" .. name })
    end
    local options = { env = { LD_LIBRARY_PATH = folder }, flags = { "--space", "serial" } }
    local printed = shell.output(shell.script([[
      local kpl = require "kpl"
      local u = kpl.view("double", { 2, 2 })
      print(pcall(kpl.io.save_hdf5, "u", { u = u }))
      print(pcall(kpl.io.save_npz, "u", { u = u }))
      print(pcall(function() require("kpl.fft").plan(u):forward(u) end))
      print(pcall(require("kpl.blas").gemm, u, u, u))
    ]], options))
    local info = shell.output(shell.kpl({ "--info" }, options))
    for _, package in ipairs { "libhdf5%-dev", "libzip%-dev", "libfftw3%-dev", "libopenblas%-openmp%-dev" } do
      assert.matches("false\t[^\n]*install Debian's " .. package, printed)
      assert.matches("not available: [^\n]*" .. package, info)
    end
  end)
end)
