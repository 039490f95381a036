-- The type half: how it rounds, in Lua and in kernels, and that a body reads it as a float.
-- CI: hip

local kpl = require "kpl"
local support = require "spec.support"
local bits, list, raises = support.bits, support.list, support.raises
local to_float = bits.round_to_float

--- The distance from a half of this magnitude to the next.
local function step_at(magnitude)
  local step = 2 ^ -24
  while magnitude >= 2048 * step do step = 2 * step end
  return step
end

local function to_half(x)
  if math.abs(x) >= 65520 then return x * math.huge end
  local step = step_at(math.abs(x))
  local steps = math.abs(x) / step
  local below = math.floor(steps)
  local goes_up = steps - below > 0.5 or (steps - below == 0.5 and below % 2 == 1)
  return (goes_up and below + 1 or below) * (x < 0 and -step or step)
end

local random = support.random(1)
local function random_half(power) return to_half(random:double(-1.99, 1.99) * 2 ^ power) end

--- Ties between two halves, and the doubles just beside them, which a detour through float would round wrongly.
local ties = list(1500, function(i)
  local half = random_half(random:integer(-26, 14))
  return (half + step_at(math.abs(half)) / 2) * (1 + (i % 3 - 1) * 2 ^ -40)
end)
ties[#ties + 1] = 65520 - 2 ^ -30

describe("a half", function()
  it("is rounded to nearest even when Lua stores it, and must fit", function()
    local v = kpl.from_table("half", ties)
    assert.same(list(#ties, function(i) return to_half(ties[i + 1]) end), v:to_table())
    v[0], v[1], v[2] = -math.huge, 0 / 0, -2 ^ -30
    assert.is_true(v[0] == -math.huge and v[1] ~= v[1] and 1 / v[2] == -math.huge)
    raises(function() v[0] = 65520 end, "fits half")
    assert.equal("half(0.099976)", tostring(kpl.half(0.1)))
  end)

  it("is rounded once when a kernel stores it, from a double, a float or an integer", function()
    local given = { 65520, -1e300, support.unpack(ties) }
    local out = kpl.view("half", { #given, 4 })
    kpl.parallel_for(#given, { x = kpl.from_table("double", given), out = out }, [[
      out(i, 0) = x(i);
      out(i, 1) = (float)x(i);
      out(i, 2) = 2040 + i;
      out(i, 3) = 1;
      out(i, 3) += x(i);
    ]])
    assert.same(list(#given, function(i)
      local x = given[i + 1]
      return { to_half(x), to_half(to_float(x)), to_half(2040 + i), to_half(1 + x) }
    end), out:to_table())
  end)

  it("reads as a float, in views, structs, spans, scalars and constants", function()
    local cell = kpl.struct("cell", "half pair[2]; char tag; kpl_half last;")
    local library = kpl.library("float first(kpl_span_half s) { return kpl_at(s, 0) / 3; }",
      { define = { H = kpl.half(3) } })
    local rows = {
      { "a(i) * b(i) + a(i)", function(a, b) return to_float(a * b + a) end },
      { "copy / b(i)", function(a, b) return to_float(a / b) end },
      { "sqrt(fabs(a(i)))", function(a) return to_float(math.sqrt(math.abs(a))) end },
      { "sizeof copy + 10 * sizeof a(i) + 100 * sizeof(a(i) + b(i)) + 1000 * sizeof c", function() return 8424 end },
      { "kpl_min(a(i), b(i))", math.min },
      { "i < 0 ? b(i) : 0.1f", function() return to_float(0.1) end },
      { "first(kpl_subspan(kpl_slice(a, KPL_ALL), i, i + 1))", function(a) return to_float(a / 3) end },
      { "given * fixed * H", function() return to_float(to_half(0.1) * to_half(0.7) * 3) end },
      { "(c.pair[1] = a(i) * b(i)) / 7", function(a, b) return to_float(to_half(a * b) / 7) end },
      { "c.last = b(i), c.last += 2049, c.last", function(_, b) return to_half(to_float(b + 2049)) end },
      { "c.last = a(i), c.last++, c.last *= b(i), -c.last", function(a, b) return -to_half(to_half(a + 1) * b) end },
      { "kpl_reduce(kpl_subspan(kpl_slice(b, KPL_ALL), i, i + 1), 0, x, y, y * y)", function(_, b) return b * b end },
    }
    local n, body = 200, { "auto copy = a(i); cell c = blank;" }
    local as, bs = list(n, function() return random_half(3) end), list(n, function() return random_half(2) end)
    for k, row in ipairs(rows) do body[k + 1] = ("out(i, %d) = (%s);"):format(k - 1, row[1]) end
    local out = kpl.view("double", { n, #rows })
    kpl.parallel_for(n, {
      a = kpl.from_table("half", as), b = kpl.from_table("half", bs), out = out, given = kpl.half(0.1),
      fixed = kpl.const(kpl.half(0.7)), blank = kpl.cast(cell, { pair = { 0, 0 }, tag = 0, last = 0 }),
    }, table.concat(body, "\n"), { use = { library } })
    for i, results in ipairs(out:to_table()) do
      for k, row in ipairs(rows) do assert.equal(row[2](as[i], bs[i]), results[k], row[1]) end
    end
  end)

  it("is reduced and scanned, with a rounding at each step", function()
    local x = kpl.from_table("half", { 2048, 1, 0.5, 0.75, 0 / 0 })
    local reducer = kpl.combine { sum = kpl.sum "half", wide = kpl.sum "float", ends = kpl.minmax "half" }
    local got = kpl.parallel_reduce(5, { x = x }, [[
      if (i < 4) acc.sum += x(i), acc.wide += x(i);
      acc.ends.min = kpl_min(acc.ends.min, x(i)), acc.ends.max = kpl_max(acc.ends.max, x(i));
    ]], reducer)
    assert.same({ sum = to_half(to_half(2048 + 1) + 1.25), wide = 2050.25, ends = { min = 0.5, max = 2048 } }, got)

    local ones = kpl.from_table("half", list(600, function() return 1 end))
    kpl.algo.inclusive_scan(ones, ones)
    assert.same(list(600, function(i) return i + 1 end), ones:to_table())
  end)

  it("is reduced and scanned within a team", function()
    local y = kpl.view("float", 2)
    kpl.parallel_for(kpl.team(1, 2), { y = y, plus = kpl.sum "half" }, [[
      KPL_TEAM_REDUCE(sum, plus, j, 0, 5) sum += j;
      KPL_VECTOR_SCAN(total, plus, j, 0, 3) total += j ? 1 : 2048;
      KPL_SINGLE y(0) = sum, y(1) = total;
    ]])
    assert.view_equal({ 10, 2048 }, y)
  end)

  it("keeps its bytes when they are copied one by one", function()
    local bytes = kpl.view("uint8", 3)
    kpl.parallel_for(1, { bytes = bytes, x = 10.03125 }, [[
      kpl_half h = x;
      unsigned char copy[2];
      memcpy(copy, &h, 2);
      bytes(i + 1) = copy[0], bytes(i + 2) = copy[1];
    ]])
    assert.view_equal({ 0, 0x04, 0x49 }, bytes)
  end)

  it("is rounded the same in a static table, and can be volatile", function()
    local values = "0.1, -0.0, 2049, 2051, 2049.0000001, 65519, -INFINITY, "
      .. "0x1p-25, 0x1.01p-25, 0x3p-25, 0x1.ffep-15, 1e-30"
    local y, made = kpl.view("float", { 12, 4 }), kpl.view("half", 12)
    local library = kpl.library("const kpl_half outer[] = { " .. values .. " };")
    kpl.parallel_for(12, { y = y, made = made }, (([[
      static const kpl_half inner[] = { VALUES };
      static const double exact[] = { VALUES };
      volatile kpl_half shaky = exact[i];
      made(i) = shaky, y(i, 0) = inner[i], y(i, 1) = outer[i], y(i, 2) = shaky;
      shaky = 1, shaky *= 3, shaky++;
      y(i, 3) = shaky-- - --made(i);
      made(i) = exact[i];
    ]]):gsub("VALUES", values)), { use = { library } })
    for i = 0, 11 do
      for column = 0, 2 do assert.equal(bits.double(made[i]), bits.double(y:get(i, column))) end
    end
    assert.equal(5, y:get(1, 3))
  end)

  it("is sorted as a number, with NaN last", function()
    local items = list(300, function() return random_half(random:integer(-20, 14)) end)
    local v = kpl.from_table("half", { -(0 / 0), 0 / 0, math.huge, support.unpack(items) })
    kpl.algo.sort(v)
    table.sort(items)
    items[301], items[302], items[303] = math.huge, 0 / 0, 0 / 0
    assert.view_equal(items, v)
  end)

  it("is drawn from [lo, hi), though rounding could reach hi", function()
    local v, counts = kpl.view("half", 400), {}
    kpl.fill_random(v, kpl.random_pool(2), 1024, 1028)
    for _, x in ipairs(v:to_table()) do counts[x] = (counts[x] or 0) + 1 end
    for x = 1024, 1027 do assert.near(100, counts[x], 35) end
    assert.equal(400, counts[1024] + counts[1025] + counts[1026] + counts[1027])
  end)

  it("is refused in code that kpl does not read", function()
    raises(function() kpl.parallel_for(1, { h = kpl.view("half", 1) }, "h(i) = ({ 1; });") end,
      "half_spec.lua", "does not read a statement inside an expression", "halves")
  end)

  it("leaves its name free for a struct, a field or an argument", function()
    local own = kpl.struct("half", "int left;")
    local whole = kpl.view(kpl.struct("whole", "half first; double half;"), 1)
    assert.equal(0.5, kpl.parallel_reduce(1, { half = 0.5 }, "acc += half;"))
    assert.equal(own, whole:field "first":type())
  end)
end)
