-- Programs that make very many kernels, views or libraries.
-- CI: no-luajit

local kpl = require "kpl"
local support = require "spec.support"
local files, list, raises, shell = support.files, support.list, support.raises, support.shell

describe("a program that makes more kernels than stay loaded", function()
  local MAX_IDLE, COUNT = 1024, 1100
  local libraries = { [0] = kpl.library "enum { ONE = 1 };", kpl.library "enum { TWO = 2 };" }

  -- Each list of libraries makes a kernel of its own. A repeat adds nothing to the source, so all share one binary.
  local function add_three(total, variant)
    local use = { libraries[0], libraries[1] }
    for bit = 0, 10 do use[#use + 1] = libraries[math.floor(variant / 2 ^ bit) % 2] end
    kpl.parallel_for(1, { total = total }, "total(i) += ONE + TWO;", { use = use })
  end

  local function count_loads(fn)
    local count = 0
    for _, event in ipairs(kpl.tools.record(fn)) do count = count + (event.kind == "begin_compile" and 1 or 0) end
    return count
  end

  -- A CPU's kernel is mapped from a file in memory.
  local function count_mapped()
    local seen, count = {}, 0
    for inode in files.read("/proc/self/maps"):gmatch "(%d+) +/memfd:kpl%-kernel" do
      if not seen[inode] then seen[inode], count = true, count + 1 end
    end
    return count
  end

  it("unloads the least recently used, keeps those of a graph, and loads one again when it is wanted", function()
    local total, replayed = kpl.view("int", 1), kpl.view("int", 1)
    local IN_GRAPH, BUSY, IDLE = 0, 1, 2
    local graph = kpl.graph(function() add_three(replayed, IN_GRAPH) end)
    local loads = count_loads(function()
      for variant = IDLE, COUNT do
        add_three(total, variant)
        add_three(total, BUSY)
      end
    end)
    assert.equal(COUNT, loads)
    assert.view_equal(6 * (COUNT - 1), total)
    assert.is_true(count_mapped() <= MAX_IDLE + 1)

    graph:launch(2)
    assert.view_equal(6, replayed)
    assert.equal(0, count_loads(function() add_three(replayed, IN_GRAPH) end))
    assert.equal(0, count_loads(function() add_three(replayed, COUNT) end))
    assert.equal(1, count_loads(function() add_three(replayed, IDLE) end))
    assert.view_equal(15, replayed)
  end)
end)

describe("a graph", function()
  it("records thousands of views, and keeps each alive", function()
    local count, total = support.size(5000, 2000), kpl.view("int64", 1)
    local views = list(count, function(n) return kpl.from_table("int64", { n }) end)
    local graph = kpl.graph(function()
      for _, v in ipairs(views) do kpl.parallel_for(1, { v = v, total = total }, "total(i) += ++v(i);") end
    end)
    for n = 1, count, 2 do views[n]:free() end
    graph:launch(2)
    assert.view_equal(count * (count + 2), total)
    for n = 2, count, 2 do assert.equal(n + 1, views[n]:get(0)) end
  end)
end)

describe("a chain of libraries", function()
  it("may be 100,000 long", function()
    local library = kpl.library "enum { FIRST = 42 };"
    for _ = 2, 1e5 do library = kpl.library("", { use = { library } }) end
    assert.equal(42, kpl.parallel_reduce(1, {}, "acc += FIRST;", { use = { library } }))
  end)
end)

describe("arguments that are too large", function()
  it("are refused on every space, with the limit and the cure", function()
    local page = kpl.cast(kpl.struct("page", "double cells[2048];"), { cells = list(2048, math.sqrt) })
    raises(function() kpl.parallel_reduce(1, { a = page, b = page }, "acc += a.cells[i] + b.cells[i];") end,
      "the arguments take", "the limit is", "put large values in views")
  end)

  it("for an older GPU are refused with that GPU's limit", function()
    local script = [[
      local page = kpl.struct("page", "double cells[512];")
      page = kpl.cast(page, kpl.view(page, 1)[0])
      print(select(2, pcall(kpl.parallel_reduce, 1, { a = page }, "acc += a.cells[i];")))
    ]]
    local env = { LD_LIBRARY_PATH = files.build .. "/sim/cuda", KPL_ALSO_COMPILE = "cuda:sm_60" }
    local output = shell.output(shell.kpl({ "--space", "serial", "-e", script }, { env = env }))
    assert.matches("the limit is 4096 for this GPU and its compiler; put large values in views", output, 1, true)
  end)
end)
