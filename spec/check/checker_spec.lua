-- The checks of races and unwritten reads, beyond the planted faults: how to ask for them, and what they follow.
-- One space is enough.
-- CI: sanitizers

local kpl = require "kpl"
local mpi = require "spec.mpi.launch"
local support = require "spec.support"
local files, raises, shell = support.files, support.raises, support.shell

kpl.configure { space = "openmp" }

local RACY = 'local kpl = require "kpl"; local x = kpl.view("x", "double", 9)\n'
  .. 'kpl.parallel_for(kpl.range(1, 8), { x = x }, "x(i) = 0.5 * (x(i - 1) + x(i + 1));")\n'

local function smooth(x, checked)
  kpl.parallel_for("smooth", kpl.range(1, x:size() - 1), { x = x }, [[
    x(i) = 0.5 * (x(i - 1) + x(i + 1));
  ]], { checked = checked })
end

after_each(function() kpl.configure { checked = false, memory_limit = false } end)

describe("the checks", function()
  it("are asked for by the flag, the variable or the REPL, and plain --checked has none of them", function()
    for _, options in ipairs { { flags = { "--checked=races" } }, { env = { KPL_CHECKED = "init,races" } } } do
      assert.matches("script.lua:2: a race on view 'x' at (1)", shell.script(RACY, options).stderr, 1, true)
    end
    shell.output(shell.script(RACY, { flags = { "--checked" } }))
    local typed = shell.kpl({ "--checked=all", "-i" }, { stdin = RACY:gsub("local ", "") .. "6 * 7\n" })
    assert.matches("a race on view 'x'.*x%(i%) = 0.5", typed.stderr)
    assert.matches("42", typed.stdout)
  end)

  it("of a launch replace those of the setting, to which `true` keeps", function()
    local x = kpl.view("x", "double", 9)
    raises(function() smooth(x, "races") end, "a race")
    kpl.configure { checked = "races" }
    raises(function() smooth(x) end, "a race")
    raises(function() smooth(x, true) end, "a race")
    smooth(x, false)
    smooth(x, "nan")
  end)

  it("refuse a word that they do not know", function()
    for _, words in ipairs { "race", "races,", "races init" } do
      raises(function() kpl.configure { checked = words } end, "races,init,nan", "'" .. words .. "'")
      raises(function() smooth(kpl.view("double", 9), words) end, "races,init,nan")
    end
  end)

  it("are made at each replay of a graph", function()
    local x, to = kpl.view("x", "double", 2), kpl.from_table("int", { 0, 1 })
    local function record(checked)
      return kpl.graph(function()
        kpl.parallel_for("send", 2, { x = x, to = to }, "x(to(i)) = i;", { checked = checked })
      end, { optimize = true })
    end
    local graphs = { record "races" }
    kpl.configure { checked = "races" }
    graphs[2] = record()
    for _, graph in ipairs(graphs) do
      to[1] = 1
      graph:launch(20)
      to[1] = 0
      raises(function() graph:launch() end, "send", "a race on view 'x' at (0)")
    end
  end)

  it("change no result that has the same bits everywhere", function()
    local x = kpl.view("double", 5000)
    kpl.fill_random(x, kpl.random_pool(1))
    local function results(checked)
      local sums = kpl.view("double", 5000)
      kpl.parallel_scan(5000, { x = x, sums = sums }, "acc += x(i); if (final) sums(i) = acc;", { checked = checked })
      kpl.parallel_for(kpl.team(2), { x = x, sums = sums, plus = kpl.sum "double" }, [[
        KPL_TEAM_REDUCE(sum, plus, j, league_rank, 5000) { sum += x(j); }
        KPL_SINGLE { sums(league_rank) = sum; }
      ]], { checked = checked })
      sums[2] = kpl.parallel_reduce(5000, { x = x }, "acc += x(i);", { checked = checked })
      return sums
    end
    assert.view_equal(results(false), results "all")
  end)

  it("pass algorithms whose tiles wait for each other, and find a race in an algorithm's expression", function()
    kpl.configure { checked = "all" }
    local x, kept = kpl.view("int", 100000), kpl.view("kept", "int", 100000, { init = false })
    assert.equal(100000, kpl.algo.copy_if(x, kept, "x == 0"))
    raises(function() kpl.algo.for_each(x, "count(0)++", { count = kept }) end, "a race on view 'kept'")
  end)

  it("say once for a kernel what they cannot follow, and raise no false alarm there", function()
    local result = shell.script([=[
      local kpl = require "kpl"
      local x = kpl.view("x", "double", 4, { init = false })
      for _ = 1, 2 do
        kpl.parallel_for(1, { x = x }, [[ memset(&x(0), 0, 16); x(2) = x(1); ]])
        kpl.parallel_for(1, { x = x }, [[ x(3) = ({ x(2); }); ]])
      end]=], { flags = { "--checked=all" } })
    shell.output(result)
    assert.matches("script.lua:4: note: [^\n]*raw pointer[^\n]*unchecked", result.stderr)
    assert.matches("script.lua:5: note: [^\n]*unchecked[^\n]*a statement inside an expression", result.stderr)
    assert.equal(2, select(2, result.stderr:gsub("note:", "")))
  end)

  it("have nothing to say of a prefetch, and go on beside one", function()
    local result = shell.script([=[
      local kpl = require "kpl"
      local x = kpl.view("x", "double", { 300, 2 }):fill(1)
      x:sum(0)
      kpl.parallel_for(2, { x = x }, [[ __builtin_prefetch((char *)&x(0, i) + 64); x(0, i) = log(-x(1, i)); ]])
    ]=], { flags = { "--checked=all" } })
    assert.matches("script.lua:4: a NaN is stored", result.stderr, 1, true)
    assert.not_matches("note:", result.stderr)
  end)

  it("make a warning an error, if they are `all`", function()
    local y = kpl.view("double", 1)
    for _ = 1, 2 do
      raises(function() kpl.parallel_for(1, { y = y }, "y(i) = 1 / 2 + 1;", { checked = "all" }) end,
        "checker_spec.lua:", "divides integers")
    end
    assert.equal(0, y[0])
  end)

  it("give the size of shadow memory that cannot be had, and the engine goes on", function()
    collectgarbage()
    kpl.configure { memory_limit = "65M", checked = "races,init" }
    raises(function() kpl.view("large", "uint8", 2 ^ 26, { init = false }) end, "8.0 MiB of shadow memory", "large")
    local x = kpl.view("x", "double", 2 ^ 22)
    raises(function() smooth(x) end, "56.0 MiB of shadow memory")
    raises(function() smooth(x:sub { 0, 9 }) end, "a race")
  end)
end)

describe("the check of unwritten reads", function()
  local function blank(shape) return kpl.view("blank", "double", shape or 8, { init = false }) end

  --- The indices whose reads are refused, in a string.
  local function unwritten(view)
    local found = ""
    for n = 0, view:size() - 1 do
      local ok, problem = pcall(kpl.parallel_reduce, kpl.range(n, n + 1), { v = view:reshape { view:size() } },
        "acc += v(i) > 0;", { checked = "init" })
      assert(ok or problem:find "nothing has written", problem)
      found = found .. (ok and "" or n)
    end
    return found
  end

  before_each(function() kpl.configure { checked = "init" } end)

  it("follows writes from Lua, and fills", function()
    local v = blank()
    for n = 0, 2 do v[n] = n end
    v:set(7, 1)
    kpl.deep_copy(v:sub { 6, 3, -2 }, 0)
    assert.equal("35", unwritten(v))
  end)

  it("follows copies, which pass on what is unwritten", function()
    local v, w = blank { 2, 3 }, kpl.view("double", { 3, 2 })
    kpl.deep_copy(v:sub(0, kpl.ALL), kpl.view("double", 3))
    kpl.deep_copy(w, v:transpose())
    assert.equal("345", unwritten(v))
    assert.equal("135", unwritten(w))
    local flat = v:reshape { 6 }
    kpl.deep_copy(flat:sub { 1, 6 }, flat:sub { 0, 5 })
    assert.equal("45", unwritten(v))
  end)

  it("follows results, algorithms, random fills, pointers and launches that are not checked", function()
    local v = blank()
    kpl.parallel_reduce(1, {}, "acc += 1;", { into = v:sub(0) })
    kpl.algo.fill(v:sub { 1, 2 }, 0 / 0)
    kpl.fill_random(v:sub { 2, 3 }, kpl.random_pool(1))
    v:sub { 3, 4 }:data()
    kpl.parallel_for(1, { to = v:sub { 4, 5 }, from = v:sub { 5, 6 } }, "to(i) = from(i);", { checked = false })
    assert.equal("567", unwritten(v))
  end)

  it("does not take a scatter with `max` to write the elements between its own", function()
    local v = blank()
    local evens = v:sub { 0, 8, 2 }:fill(0)
    kpl.parallel_for(4, { s = kpl.scatter(evens, { max = 1 }) }, "s(i) += 1;")
    assert.equal("1357", unwritten(v))
  end)

  it("follows loads, and does not take a save for a write", function()
    local v, path = blank(), files.temporary() .. "/v.npy"
    kpl.io.save(path, v)
    assert.equal("01234567", unwritten(v))
    assert.equal("", unwritten(kpl.io.load(path)))
  end)

  it("finds what a transform or a product reads, in a graph too, and follows what it writes", function()
    local blas, fft = require "kpl.blas", require "kpl.fft"
    local a, c, signal = kpl.view("double", { 2, 2 }), blank { 2, 2 }, blank()
    local ok, problem = pcall(function() blas.gemm(blank { 2, 2 }, a, a); fft.plan(signal) end)
    if not ok then return pending(assert(support.lacks(problem), problem)) end
    signal:sub { 0, 7 }:fill(1)
    raises(function() fft.plan(signal):forward(signal) end, "checker_spec.lua:", "view 'blank' at (7) is read")
    c:sub(0, kpl.ALL):fill(1)
    raises(function() blas.gemm(c, a, a, { beta = 1 }) end, "view 'blank' at (1, 0) is read")
    local square = kpl.graph(function() blas.gemm(a, c, c) end)
    raises(function() square:launch() end, "view 'blank' at (1, 0) is read")
    blas.gemm(c, a, a)
    assert.equal("", unwritten(c))
    square:launch()
  end)

  it("follows a graph's writes when it is replayed, and not when it is recorded", function()
    local v = blank(4)
    local graph = kpl.graph(function()
      kpl.deep_copy(v:sub { 0, 1 }, 1)
      kpl.parallel_for(1, { v = v }, "v(1) = v(0);")
    end)
    assert.equal("0123", unwritten(v))
    graph:launch()
    assert.equal("23", unwritten(v))
  end)

  it("starts, without the setting, at a launch that asks for it and is the view's first use", function()
    kpl.configure { checked = false }
    local v, used = blank(2), blank(2)
    local graph = kpl.graph(function() kpl.deep_copy(used, 1) end)
    assert.equal("01", unwritten(v))
    graph:launch()
    assert.equal("", unwritten(used))
    kpl.graph(function() kpl.deep_copy(v, 1) end):launch()
    assert.equal("", unwritten(v))
  end)

  it("follows what MPI receives, and takes no send for a write", function()
    if mpi.missing then return pending(mpi.missing) end
    local output = shell.output(mpi.script(2, [[
      kpl.configure { checked = "init", space = "serial" }
      local v = kpl.view("halo", "double", 8, { init = false })
      for _, part in ipairs { v:sub { 0, 3 }, v:sub { 3, 7, 3 } } do
        if mpi.rank() == 0 then mpi.send(kpl.view("double", part:size()), 1) else mpi.recv(part, 0) end
      end
      if mpi.rank() == 1 then
        mpi.send(v, 1)
        print(pcall(kpl.parallel_reduce, 8, { v = v }, "acc += v(i);"))
      end
      local grid = mpi.grid(4)
      local u = kpl.view("u", "double", 4, { init = false, begins = { grid:range():bounds(0) - 1 } })
      grid:exchange(u)
      if mpi.rank() == 1 then print(pcall(kpl.parallel_reduce, kpl.range(1, 5), { v = u }, "acc += v(i);")) end]]))
    assert.matches("view 'halo' at (4) is read", output, 1, true)
    assert.matches("view 'u' at (2) is read", output, 1, true)
  end)
end)
