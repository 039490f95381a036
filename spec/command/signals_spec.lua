-- How the command ends when a kernel crashes, or when it is told to stop.
-- One space is enough.

local support = require "spec.support"
local files, shell = support.files, support.shell

describe("a crash", function()
  local function crash(body, options, ...)
    local script = ([[
      local use = { kpl.library "long dive(long n) { volatile char a[99] = { 1 }; return n ? dive(n - 1) + *a : 0; }" }
      kpl.parallel_for("doomed", 2, { zero = kpl.int64(0), x = kpl.view("int64", 2) }, %q, { use = use, %s })
    ]]):format(body, options)
    local result = shell.kpl { "--space", "openmp", "--threads", 2, "-e", script, ... }
    assert.not_equal(0, result.status)
    return result.stderr
  end

  it("of a worker's stack is called an overflow", function()
    assert.matches("kernel 'doomed' crashed with a stack overflow", crash("x(i) = dive(i * 100000000);", ""))
  end)

  it("in an array of variable length is too, and does not jump the guard", function()
    local body = "if (i) { volatile char a[zero + 50000000]; a[0] = 1; x(i) = a[0]; }"
    assert.matches("kernel 'doomed' crashed with a stack overflow", crash(body, ""))
  end)

  it("by a division names that, and not --checked", function()
    if shell.run { "uname", "-m" }.stdout ~= "x86_64\n" then return pending "only x86 traps a division by zero" end
    local words = crash("x(i) = (i + 7) / zero;", "")
    assert.matches("kernel 'doomed' crashed with an integer division by zero", words)
    assert.does_not.match("%-%-checked", words)
  end)

  it("of a checked run points at pointers, and not at --checked", function()
    local words = crash("*(volatile int *)(zero + 64) = 1;", "", "--checked")
    assert.matches("segmentation fault.*bad pointer", words)
    assert.does_not.match("%-%-checked", words)
  end)
end)

describe("a signal to stop", function()
  local numbers = { HUP = 1, INT = 2, TERM = 15 }

  --- The script calls `signal()`. Returns its standard error, and the files that it leaves.
  local function stopped(name, script, env)
    local folder = files.temporary()
    env = env or {}
    env.TMPDIR = folder
    local start = ([[
      local pid = io.open "/proc/self/stat":read "*n"
      local function signal() io.popen(("sleep 0.1; kill -%s %%d"):format(pid)) end
      local function launch(label, body) kpl.parallel_for(label, 2, { on = kpl.int32(1) }, body) end
    ]]):format(name)
    local words = {
      "env", "--default-signal", shell.command, "--space=openmp", "--profile=trace.json", "-e", start .. script,
    }
    local result = shell.run(words, { cwd = folder, env = env, timeout = 60 })
    assert.message(result.stderr).equal(128 + numbers[name], result.status)
    return result.stderr, files.list(folder), folder
  end

  for name in pairs(numbers) do
    it(("keeps the profile, and cannot be caught by the script: SIG%s"):format(name), function()
      local words, left = stopped(name, [[
        launch("step", ""); signal()
        while true do pcall(launch, "step", "") end]])
      assert.matches("kpl profile.*step", words)
      assert.same({ "trace.json" }, left)
    end)
  end

  it("names a kernel that never ends, and keeps the profile", function()
    local words, left, folder = stopped("INT", [[
      kpl.tools.listen(signal, { "kernels" })
      launch("endless", "for (volatile int going = on; going;) {}")]])
    assert.matches("interrupted before the end of kernel 'endless'.*kpl profile.* 100.0%%[^\n]*endless", words)
    assert.same({ "trace.json" }, left)
    assert.matches("%]}\n$", files.read(folder .. "/trace.json"))
  end)

  it("leaves no folder of a compiler that is still at work", function()
    local compiler = files.write(files.temporary() .. "/slow", "#!/bin/sh\nkill -TERM $PPID\nexec sleep 3\n")
    shell.output(shell.run { "chmod", "+x", compiler })
    local _, left = stopped("TERM", 'launch("new", "")', { KPL_CC = compiler })
    assert.same({ "trace.json" }, left)
  end)

  it("leaves no part of a file that is being saved", function()
    local _, left = stopped("TERM", [[
      local v = kpl.view("uint8", 4e6)
      kpl.io.save("big.npy", v); signal()
      while true do kpl.io.save("big.npy", v) end]])
    assert.same({ "big.npy", "trace.json" }, left)
  end)
end)
