-- What --explain says about a kernel, on standard error.
-- CI: cuda sanitizers no-luajit
local kpl = require "kpl"
local support = require "spec.support"
local shell = support.shell

local on_gpu = kpl.space():name():find "^cuda" or kpl.space():name():find "^hip"

--- Runs the code, which starts at line 2 of a script, and returns its standard error.
local function explain(code, options)
  local result = shell.script('local kpl = require "kpl"\n' .. code, options or { flags = { "--explain" } })
  shell.output(result)
  return result.stderr
end

--- What was said of the kernel with that label.
local function about(label, stderr)
  return (assert((stderr .. "kernel '"):match("kernel '" .. label .. "'(.-)kernel '"), stderr))
end

describe("--explain", function()
  local twice = [=[
    local x, y = kpl.view("x", "double", 64), kpl.view("y", "double", 64)
    for _ = 1, 2 do
      kpl.parallel_for(kpl.range(1, 63), { x = x, y = y }, [[y(i) = erfcx(x(i - 1)) + x(i + 1);]])
      kpl.parallel_for(64, { x = x, y = y }, [[_Pragma("unheard_of") y(i) = 1;]])
    end]=]

  it("says once for each kernel what it touches, how it runs, what slows it and which bits vary", function()
    local stderr = explain(twice)
    assert.equal(2, select(2, stderr:gsub("runs as:", "")))
    assert.match("reads: +x%(i %- 1%), x%(i %+ 1%)\n +writes: +y%(i%)", stderr)
    assert.match("script.lua:4: the last bits of erfcx", stderr)
    assert.match("script.lua:5: nothing is optimised", stderr)
  end)

  it("names the cure for sums that round in the order of threads, and says no more once they are exact", function()
    local stderr = explain [[
      local x, teams = kpl.view("x", "double", 4), kpl.team(4, kpl.AUTO)
      kpl.parallel_for("atomic", 8, { x = x }, "kpl_atomic_add(&x(i % 4), 0.1);")
      kpl.parallel_for("scatter", 8, { s = kpl.scatter(x) }, "s(i % 4) += 0.1;")
      kpl.parallel_reduce("members", teams, {}, "acc += 0.1;", kpl.exact_sum())
      kpl.parallel_reduce("cured", teams, { s = kpl.scatter(x, { max = 1 }) },
        "KPL_TEAM_FOR(j, 0, 4) { s(j) += 0.1; acc += 0.1; }", kpl.exact_sum())
    ]]
    assert.match("kpl_atomic_add rounds in .*: add to a kpl.scatter%(view, {max", about("atomic", stderr))
    assert.match("scatter s rounds in the order of threads: give it {max", about("scatter", stderr))
    assert.match("bits vary: +the team's size", about("members", stderr))
    assert.is_nil(about("cured", stderr):find "bits vary")
  end)

  it("names the maths functions that are outside the promise, and no others", function()
    local stderr = explain([[
      local args = { y = kpl.view("double", 8) }
      kpl.parallel_for("inside", 8, args, "y(i) = exp(y(i)) + __builtin_sinf(y(i)) + carg(y(i)) + isless(y(i), 1);")
      kpl.parallel_for("outside", 8, args, "y(i) = __expf(y(i)) + sinpi(y(i)) + exp(y(i));")
      local serial = kpl.range(0, 1, { space = kpl.space "serial" })
      kpl.parallel_reduce("wide", serial, {}, "acc += exp((long double)i);")
    ]], { flags = { "--explain" }, env = { KPL_ALSO_COMPILE = false } })
    assert.does_not.match("bits vary", about("inside", stderr))
    assert.match("last bits of __expf differ.*last bits of sinpi differ between targets\n$", about("outside", stderr))
    assert.match("last bits of exp differ between targets, on a long double", about("wide", stderr))
  end)

  it("is KPL_EXPLAIN too", function() assert.match("runs as:", explain(twice, { env = { KPL_EXPLAIN = "1" } })) end)

  it("names the cure for a strided read, and says no more once it is cured", function()
    local stderr = explain [[
      local right, left = kpl.view("double", { 8, 8 }), kpl.view("double", { 8, 8 }, { layout = "left" })
      local y = kpl.view("double", 8)
      kpl.parallel_for("column", 8, { m = right, y = y }, "y(i) = m(i, 0);")
      kpl.parallel_for("cured", 8, { m = left, y = y }, "y(i) = m(i, 0);")
      kpl.parallel_for("gaps", 8, { x = right:sub(kpl.ALL, 0), y = y }, "y(i) = x(i);")
      kpl.parallel_for("transpose", kpl.mdrange(right), { a = right, b = kpl.view("double", { 8, 8 }) },
        "a(i, j) = b(j, i);")]]
    assert.match("script.lua:4: neighbouring items use elements of m that lie far apart", about("column", stderr))
    assert.match("apart: give it the other layout, or swap its dimensions", about("column", stderr))
    assert.does_not.match("slowed by", about("cured", stderr))
    assert.match("of x that lie far apart: copy it to a view without gaps", about("gaps", stderr))
    assert.match("of b that lie far apart: kpl goes through it in tiles", about("transpose", stderr))
  end)

  it("advises teams for a few items that each run along a row, on a GPU only", function()
    local stderr = explain [=[
      local args = { m = kpl.view("double", { 8, 8 }), y = kpl.view("double", 8), plus = kpl.sum "double" }
      kpl.parallel_for("rows", 8, args, "for (int j = 0; j < kpl_extent(m, 1); j++) y(i) += m(i, j);")
      kpl.parallel_for("cured", kpl.team(8), args, [[
        KPL_TEAM_REDUCE(sum, plus, j, 0, kpl_extent(m, 1)) { sum += m(league_rank, j); }
        KPL_SINGLE { y(league_rank) = sum; }
      ]])]=]
    assert.does_not.match("slowed by", about("cured", stderr))
    if not on_gpu then return assert.does_not.match("slowed by", about("rows", stderr)) end
    assert.match("too few items to fill a GPU: share each one's loop among a team", about("rows", stderr))
    assert.match("of m that lie far apart: give it the other layout, or give each row to a team", about("rows", stderr))
  end)

  it("does not call a launch that fills the space too small", function()
    local stderr = explain [[
      local y = kpl.view("int", kpl.space():concurrency())
      kpl.parallel_for("many", y:size(), { y = y, n = kpl.int32(2) }, "for (int j = 0; j < n; j++) y(i) += j;")]]
    assert.does_not.match("too few items", about("many", stderr))
  end)
end)
