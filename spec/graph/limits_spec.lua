-- Graphs that are long, wide or scattered, for which the optimiser must keep its own costs within bounds.
-- CI: cuda no-luajit

local kpl = require "kpl"
local shell = require "spec.support".shell

describe("planning takes under 100 MB for", function()
  local function plans(launches, body, env, pass)
    local output = shell.output(shell.script(([[
      local kpl = require "kpl"
      local u, v = kpl.view("double", { 300, 300 }), kpl.view("double", { 300, 300 })
      local graph = kpl.graph(function()
        for _ = 1, %d do
          kpl.parallel_for(kpl.mdrange({ 1, 1 }, { 299, 299 }), { to = v, u = u }, %q)
          u, v = v, u
        end
      end)
      local function peak_kb() return io.open "/proc/self/status":read "*a":match "VmHWM:%%s*(%%d+)" end
      local before = peak_kb()
      print(graph:explain())
      print(peak_kb() - before)]]):format(launches, body), { env = env }))
    assert.matches(pass, output)
    assert.is_true(tonumber(output:match "(%d+)%s*$") < 100e3)
  end

  it("a replay of 200 stencils", function()
    local pass = kpl.space():is_gpu() and "flat tiles" or "64 launches in bands"
    if kpl.space():name() == "serial" then return pending "one thread has no bands" end
    plans(200, "to(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1);", { OMP_NUM_THREADS = "4" }, pass)
  end)

  it("256 threads that all wait for each other", function()
    if kpl.space():name() ~= "openmp" then return pending "only threads have bands" end
    plans(20, "to(i, j) = u(j, i);", { OMP_NUM_THREADS = "256" }, "in bands")
  end)
end)

describe("bands", function()
  for _, limit in ipairs { 17, 5, 1 } do
    it(("keep the order of transposes, aliases and walls when %d of 17 threads are granted"):format(limit), function()
      if kpl.space():name() ~= "openmp" then return pending "only threads have bands" end
      shell.output(shell.script([[
        local kpl = require "kpl"
        local function run(optimize)
          local u, v = kpl.view("double", { 55, 55 }), kpl.view("double", { 55, 55 }, { layout = "left" })
          local args = { u = u, v = v, s = kpl.view("double", {}) }
          local graph = kpl.graph(function()
            kpl.parallel_for(kpl.mdrange({ 4, 0 }, { 55, 55 }), args, "v(i, j) = u(i - 4, j) / 2 + s() + i - j;")
            kpl.parallel_for(1, args, "s() = v(54, 3) / 9;")
            kpl.deep_copy(u:transpose(), v)
            kpl.parallel_for(55, args, "u(0, i) = u(53, i);")
          end, { optimize = optimize })
          graph:launch(30)
          return u, graph:explain()
        end
        local expected, found, words = run(false), run(true)
        assert(words:find "120 launches in bands", words)
        for i = 0, 54 do
          for j = 0, 54 do assert(found:get(i, j) == expected:get(i, j)) end
        end]], { env = { KPL_TEST_GRAPHS = "1", OMP_NUM_THREADS = "17", OMP_THREAD_LIMIT = tostring(limit) } }))
    end)
  end
end)

describe("patches that lie far apart in one grid", function()
  it("are not blocked together, which would take a pass over all the space between", function()
    local patches = {}
    local graph = kpl.graph(function()
      for n, first in ipairs { 0, 1e9 } do
        patches[n] = kpl.view("double", { 30, 30 }, { begins = { first, first }, init = false })
        kpl.deep_copy(patches[n], n)
      end
    end, { optimize = true })
    graph:launch(40)
    assert.matches("too far apart", graph:explain())
    for n, patch in ipairs(patches) do assert.view_equal(n, patch) end
  end)
end)
