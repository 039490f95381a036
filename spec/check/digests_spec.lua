-- Digests: a line for each view that a launch wrote, the same on every space.
-- CI: cuda sanitizers

local kpl = require "kpl"
local mpi = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

local default = kpl.space():name()

--- The lines that `work` gives on a space.
local function digests(space, work)
  local path = files.temporary() .. "/digests"
  kpl.configure { space = space, digests = path }
  local ok, problem = pcall(work)
  kpl.configure { space = default, digests = false }
  assert(ok, problem)
  return files.read(path)
end

local function without_hashes(lines) return (lines:gsub("\t%x+\n", "; "):gsub("\t", " ")) end

describe("digests", function()
  local function steps(rate)
    local u, v = kpl.view("u", "double", 100), kpl.view("v", "double", 100, { init = false })
    local total = kpl.view("total", "double", {})
    kpl.fill_random(u, kpl.random_pool(1))
    kpl.algo.sort(u)
    kpl.graph(function()
      kpl.parallel_for("mean", kpl.range(1, 99), { u = u, v = v }, "v(i) = u(i - 1) + u(i + 1);")
      kpl.parallel_reduce("move", 100, { u = u, v = v, rate = rate }, "acc += u(i) += rate * v(i);", { into = total })
    end, { optimize = true, discard = { v } }):launch(2)
  end

  it("number the launches, name what each wrote, and are the same on every space, in a graph too", function()
    local lines = digests(default, function() steps(0.5) end)
    assert.equal("1 kpl: fill_random u; 2 kpl.algo.sort u; 3 mean v; 4 move u; 4 move total; "
      .. "5 mean v; 6 move u; 6 move total; ", without_hashes(lines))
    assert.equal(digests("serial", function() steps(0.5) end), lines)
  end)

  it("first differ at the launch where two runs part", function()
    local one, other = digests(default, function() steps(0.5) end), digests(default, function() steps(0.25) end)
    assert.equal(one:match "^.-4\tmove\tu\t", other:match "^.-4\tmove\tu\t")
    assert.not_equal(one:match "4\tmove\tu\t%x+", other:match "4\tmove\tu\t%x+")
  end)

  it("go by the elements in row-major order, and not by the layout, padding or the bits of a NaN", function()
    local padded = kpl.struct("padded", "int8_t tag; double x;")
    local function hash(layout, junk, nan, last)
      return digests(default, function()
        local args = { v = kpl.view("v", padded, { 2, 3 }, { layout = layout }), junk = junk, nan = nan, last = last }
        kpl.parallel_for("set", kpl.mdrange(args.v), args, [[
          memset(&v(i, j), (int)junk, sizeof(padded));
          v(i, j).tag = 3 * i + j;
          v(i, j).x = j < 2 ? nan : last;
        ]])
      end)
    end
    assert.equal(hash("right", 0, 0 / 0, 1), hash("left", 9, -(0 / 0), 1))
    assert.not_equal(hash("right", 0, 0 / 0, 1), hash("right", 0, 0 / 0, 2))
  end)

  it("come from the flag and the variable, which refuse a file that cannot be written", function()
    local folder = files.temporary()
    local script = 'local kpl = require "kpl"; kpl.algo.fill(kpl.view("x", "int", 3), 7)'
    shell.output(shell.script(script, { cwd = folder, flags = { "--space", "serial", "--digests", "a" } }))
    local third_rank = { KPL_SPACE = "serial", KPL_DIGESTS = "b", PMI_RANK = "2" }
    shell.output(shell.script(script, { cwd = folder, env = third_rank }))
    assert.matches("^1\tkpl.algo.fill\tx\t" .. ("%x"):rep(16) .. "\n$", files.read(folder .. "/a"))
    assert.equal(files.read(folder .. "/a"), files.read(folder .. "/b.2"))
    support.raises(function() kpl.configure { digests = folder .. "/no/file" } end, "cannot write digests", "no/file")
  end)

  it("list a reduction's results by name, whatever the order of their table", function()
    local lines = digests(default, function()
      local parts, into = {}, {}
      for name in ("abcdef"):gmatch "." do parts[name], into[name] = kpl.sum(), kpl.view(name, "double", {}) end
      kpl.parallel_reduce("all", 3, {}, "acc.a += i;", kpl.combine(parts), { into = into })
    end)
    assert.equal("1 all a; 1 all b; 1 all c; 1 all d; 1 all e; 1 all f; ", without_hashes(lines))
  end)

  it("do not take a prefetch for a write, so a sum along a dimension has the same lines on every space", function()
    local function fetch()
      local m = kpl.view("m", "double", { 600, 5 })
      kpl.parallel_for("fetch", 5, { m = m }, "__builtin_prefetch(&m(0, i) + 8);")
      m:sum(0)
      m:sum(1)
    end
    local lines = digests(default, fetch)
    assert.not_matches("\tm\t", lines)
    assert.equal(digests("serial", fetch), lines)
  end)

  it("of the examples are the same on every space", function()
    if default == "serial" then return pending "serial is what the others are compared with" end
    local examples = {
      { "cg", 7 }, { "chaos", 16, 20 }, { "heat", 12, 20 }, { "lennard_jones", 5, 3 }, { "spmv", 300 },
    }
    for _, example in ipairs(examples) do
      local function lines(space)
        local folder, script = files.temporary(), ("%s/examples/%s.lua"):format(files.root, example[1])
        shell.output(shell.kpl({ "--space", space, "--digests", "d", script, support.unpack(example, 2) },
          { cwd = folder }))
        return files.read(folder .. "/d")
      end
      assert.equal(lines "serial", lines(default))
    end
  end)

  it("have the result of a reduction over ranks", function()
    if mpi.missing then return pending(mpi.missing) end
    local path = files.temporary() .. "/digests"
    shell.output(mpi.script(2, ([[
      kpl.configure { digests = %q }
      local total = kpl.view("total", "double", {})
      mpi.parallel_reduce("sum", 3, {}, "acc += i;", kpl.exact_sum "double", { into = total })
      kpl.parallel_for("set", 1, { total = total }, "total() = 6;")
    ]]):format(path)))
    assert.matches("^2\tsum\ttotal\t(%x+)\n3\tset\ttotal\t%1\n$", files.read(path))
  end)
end)
