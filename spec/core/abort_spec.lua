-- CI: cuda hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises, shell = support.list, support.raises, support.shell

--- The launch must fail with these words, by the time of the next fence; and only once.
local function fails(launch, ...)
  local message = raises(function()
    launch()
    kpl.fence()
  end, ...)
  assert.equal(499500, kpl.parallel_reduce(1000, {}, "acc += i;"))
  return message
end

local guard = kpl.library [[
  double positive(double x) {
    if (!(x > 0)) kpl_abort("%g is not positive", x);
    return x;
  }
]]

describe("kpl_abort", function()
  for _, checked in ipairs { false, true } do
    it("ends its item and names the place" .. (checked and ", when checked" or ""), function()
      local y, line = kpl.view("int", 2000), debug.getinfo(1).currentline
      local function launch(bad)
        kpl.parallel_for("density", 2000, { y = y, bad = bad }, [[
          if (i == bad) kpl_abort("density %.2f at %d: %s, %x%% %c %u\n", -0.5f, i, "too low", 255, 'k', ~0ul);
          y(i) += 1;
        ]], { checked = checked })
      end
      fails(function() launch(1234) end, "abort_spec.lua:" .. line + 3 .. ": kernel 'density': ",
        "density -0.50 at 1234: too low, ff% k 18446744073709551615, in iteration (1234)")
      launch(-1)
      assert.view_equal(list(2000, function(i) return i == 1234 and 1 or 2 end), y)
    end)
  end

  it("works in a library, and inside an expression", function()
    local y = kpl.view("double", { 40, 50 })
    local function launch(a, b)
      kpl.parallel_for(kpl.mdrange(y), { y = y, a = a, b = b }, [[
        y(i, j) = i == b && j == 9 ? (kpl_abort("%d %s %g and %d", 0.5, 7, "text"), 0)
                                   : positive(i == a && j == 7 ? -2 : 1);
      ]], { use = { guard } })
    end
    fails(function() launch(33, -1) end, "-2 is not positive, in iteration (33, 7)", "kpl_abort(\"%g is not")
    assert.equal(0, y:get(33, 7))
    fails(function() launch(-1, 5) end, "0.5 7 text and %d, in iteration (5, 9)")
    launch(-1, -1)
    assert.view_equal(1, y)
  end)

  it("fails a reduction, and the next is right", function()
    local function sum(bad)
      return kpl.parallel_reduce(5000, { bad = bad }, "acc += positive(i != bad);", { use = { guard } })
    end
    for _, bad in ipairs { 0, 256, 4999 } do
      fails(function() sum(bad) end, "in iteration (" .. bad .. ")")
      assert.equal(5000, sum(-1))
    end
  end)

  it("gives no item of a scan a prefix that is rubbish", function()
    local n = 40000
    local y = kpl.view("int", n)
    local function pack(bad)
      kpl.parallel_scan(n, { y = y, bad = bad }, "if (final) y(acc) = i; acc += (int)positive(i != bad);",
        kpl.sum "int64", { use = { guard } })
    end
    for _, bad in ipairs { 0, 6000, n - 1 } do fails(function() pack(bad) end, "in iteration (" .. bad .. ")") end
    pack(-1)
    assert.view_equal(list(n, function(i) return i end), y)
  end)

  it("lets no member of a team use what another never wrote", function()
    local y = kpl.view("int", 70)
    local function launch(bad)
      return kpl.parallel_reduce(kpl.team(9, 70), { y = y, bad = bad, place = kpl.scratch("int64", 70) }, [[
        if (league_rank == 4 && team_rank == bad) kpl_abort("no");
        place(team_rank) = team_rank;
        kpl_team_barrier();
        acc += 1 + y(place((team_rank + 1) % team_size));
      ]])
    end
    for _, bad in ipairs { 0, 69 } do fails(function() launch(bad) end, "no, at league_rank 4, team_rank " .. bad) end
    assert.equal(630, launch(-1))
  end)

  it("fails a graph's replay", function()
    local count = kpl.view("int", {})
    local step = kpl.graph(function()
      kpl.parallel_for("count", 1, { n = count }, [[ if (++n() == 3) kpl_abort("step %d", n()); ]])
    end)
    step:launch(2)
    kpl.fence()
    fails(function() step:launch() end, "kernel 'count': step 3")
    step:launch()
    assert.equal(4, count:get())
  end)

  it("is raised by a read of the view, even if memory was freed meanwhile", function()
    local y, spare = kpl.view("int", 5), kpl.view("int", 5, { space = "pinned" })
    raises(function()
      kpl.parallel_for(5, { y = y, spare = spare }, [[ y(i) = spare(i); kpl_abort("all of them"); ]])
      spare:free()
      return y[0]
    end, "all of them")
  end)

  it("names the launch that failed, and not an earlier one with the same body", function()
    local line = debug.getinfo(1).currentline
    local function first(bad) kpl.parallel_for(1, { bad = bad }, 'if (bad) kpl_abort("here");') end
    local function second(bad) kpl.parallel_for(1, { bad = bad }, 'if (bad) kpl_abort("here");') end
    first(false)
    fails(function() second(true) end, "abort_spec.lua:" .. line + 2 .. ": ")
    local replay = kpl.graph(function() first(true) end)
    fails(function() replay:launch() end, "abort_spec.lua:" .. line + 1 .. ": ")
  end)

  it("is refused in an algorithm's expression, before anything is written", function()
    local v = kpl.from_table("int", { 3, 1, 2 })
    raises(function() kpl.algo.sort(v, 'x == 1 ? (kpl_abort("one"), 0) : x < y') end, "cannot call kpl_abort")
    raises(function() kpl.algo.for_each(v, 'if (x++ == 2) kpl_abort("two")') end, "cannot call kpl_abort")
    assert.view_equal({ 3, 1, 2 }, v)
  end)

  it("works in code that kpl does not read", function()
    local body = "#if __has_builtin(__builtin_trap) || 1\n if (i == 3) kpl_abort(\"unread %d\", i);\n#endif"
    fails(function() kpl.parallel_for(5, {}, body) end, "unread 3, in iteration (3)")
  end)

  it("fails a script that ends without waiting", function()
    for _, ending in ipairs { "", "os.exit(0)" } do
      local result = shell.script('require "kpl".parallel_for(3, {}, [[ kpl_abort("at the end"); ]])' .. ending)
      assert.equal(1, result.status)
      assert.matches("script.lua:1: at the end", result.stderr, 1, true)
    end
  end)

  it("needs a format, and takes twelve values", function()
    raises(function() kpl.parallel_for(1, {}, "kpl_abort();") end, "takes a format, and up to 12 values")
  end)
end)
