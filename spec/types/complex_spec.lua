-- Complex numbers in kernels: their arithmetic and functions, against plain Lua and pinned bits.
-- CI: hip

local kpl = require "kpl"
local model = require "spec.types.complex_model"
local support = require "spec.support"
local bits, list, raises = support.bits, support.list, support.raises

local function z(re, im) return { re = re, im = im } end
local function as_it_is(x) return x end
local huge = math.huge
local minus_zero = -1 / huge

--- The bits of both parts. NaNs are all alike.
local function spell(value)
  local function part(x) return x ~= x and "nan" or bits.double(x) end
  return type(value) == "number" and part(value) .. " " .. part(0.0) or part(value.re) .. " " .. part(value.im)
end

--- Evaluates every row's expression for each x(i) and y(i), in one kernel. Returns the results by item and row.
local function evaluate(type, xs, ys, rows, library)
  local out, body = kpl.view("complex128", { #xs, #rows }), { "auto a = x(i); auto b = y(i); auto t = creal(b);" }
  for n, row in ipairs(rows) do body[n + 1] = ("{ auto w = a; out(i, %d) = (%s); }"):format(n - 1, row[1]) end
  kpl.parallel_for(#xs, { x = kpl.from_table(type, xs), y = kpl.from_table(type, ys), out = out },
    table.concat(body, "\n"), { use = { library } })
  return out:to_table()
end

--- Zeros of both signs, infinities, and parts of every size up to 2^reach.
local function operands(seed, reach, round)
  local random = support.random(seed)
  return list(400, function(i)
    local function part()
      if i % 4 == 0 and random:chance(0.4) then return random:pick { 0.0, minus_zero, 1.0, huge, -huge } end
      local power = i % 4 == 1 and random:integer(-reach - 20, reach) or random:integer(-3, 3)
      if i % 8 == 2 then power = random:pick { reach, -reach - 20 } end
      return round(random:double(-2, 2) * 2 ^ power)
    end
    local re = part()
    return z(re, part())
  end)
end

describe("complex arithmetic", function()
  for _, case in ipairs {
    { type = "complex128", reach = 1023, round = as_it_is, digest = "6c24777e422a32eb" },
    { type = "complex64", reach = 126, round = bits.round_to_float, digest = "14eb284d323072c1" },
  } do
    it("has the stated formulas, and pinned bits, for " .. case.type, function()
      local round, rows = case.round, {}
      local function add(expression, answer) rows[#rows + 1] = { expression, answer } end
      for op, name in ("+sum -difference *product /quotient"):gmatch "(%p)(%a+)" do
        local formula = model[name]
        add("a " .. op .. " b", function(a, b) return formula(a, b, round) end)
        add("a " .. op .. " t", function(a, b) return formula(a, b.re, round) end)
        add("t " .. op .. " a", function(a, b) return formula(b.re, a, round) end)
        add("a " .. op .. " 3", function(a) return formula(a, 3.0, round) end)
        add("w " .. op .. "= b, w", function(a, b) return formula(a, b, round) end)
        add("0.1 " .. op .. " a", function(a) return formula(0.1, a, as_it_is) end)
      end
      add("(kpl_complex128)a * b", function(a, b) return model.product(a, b, as_it_is) end)
      add("w = a * 0.1", function(a) return z(round(a.re * 0.1), round(a.im * 0.1)) end)
      add("w += 0.1 * b", function(a, b) return model.sum(a, model.product(0.1, b, as_it_is), round) end)
      add("-a", model.negation)
      add("conj(a)", function(a) return z(a.re, -a.im) end)
      add("kpl_complex(cimag(a), creal(b))", function(a, b) return z(a.im, b.re) end)
      add("cabs(a)", function(a) return model.modulus(a, round) end)
      add("csqrt(a)", function(a) return model.root(a, round) end)
      add("t > 0 ? a : 0.1", function(a, b) return b.re > 0 and a or 0.1 end)
      add("(a == w) + 2 * (a != b) + 4 * (a == creal(a)) + 8 * !a", function(a, b)
        local differ = a.re ~= b.re or a.im ~= b.im
        return 1.0 + (differ and 2 or 0) + (a.im == 0 and 4 or 0) + (a.re == 0 and a.im == 0 and 8 or 0)
      end)

      local xs, ys, all = operands(1, case.reach, round), operands(2, case.reach, round), {}
      for i, results in ipairs(evaluate(case.type, xs, ys, rows)) do
        for n, row in ipairs(rows) do
          local got, wanted = spell(results[n]), spell(row[2](xs[i], ys[i]))
          if got ~= wanted then
            error(("%s of %s and %s: %s, not %s"):format(row[1], spell(xs[i]), spell(ys[i]), got, wanted))
          end
          all[#all + 1] = got
        end
      end
      assert.equal(case.digest, bits.digest(all))
    end)
  end

  local function assert_near(wanted, got)
    for _, part in ipairs { "re", "im" } do
      if got[part] ~= wanted[part] then assert.near(wanted[part], got[part], 1e-15 * math.abs(wanted[part])) end
    end
  end

  it("does not overflow or underflow on the way to a quotient, a modulus or a function's value", function()
    local function of(re, im) return z(2 ^ re, 2 ^ im) end
    local rows = { { "a / b" }, { "cabs(a)" }, { "csqrt(a)" }, { "clog(a)" }, { "cexp(a)" }, { "carg(a)" } }
    local one, log2, e, e709 = z(1, 0), math.log(2), math.exp(1), math.exp(709)
    -- The row, the operands and the answer. The quotients are Baudin and Smith's hard cases.
    local cases = {
      { 1, of(0, 0), of(0, 1023), z(2 ^ -1023, -2 ^ -1023) },
      { 1, of(0, 0), of(-1023, -1023), z(2 ^ 1023, 0) },
      { 1, of(1023, -1023), of(677, -677), z(2 ^ 346, -2 ^ -1008) },
      { 1, of(1023, 1023), of(0, 0), z(2 ^ 1023, 0) },
      { 1, of(1020, -844), of(656, -780), z(2 ^ 364, -2 ^ -1072) },
      { 1, of(-71, 1021), of(1001, -323), z(2 ^ -1072, 2 ^ 20) },
      { 1, of(-347, -54), of(-1037, -1058), z(3.898125604559113300e289, 8.174961907852353577e295) },
      { 1, of(-1074, -1074), of(-1073, -1074), z(0.6, 0.2) },
      { 1, of(1015, -989), of(1023, 1023), z(0.001953125, -0.001953125) },
      { 1, of(-622, -1071), of(-343, -798), z(1.02951151789360578e-84, 6.97145987515076231e-220) },
      { 1, z(1, -2), z(0, 0), z(huge, -huge) },
      { 2, z(3 * 2 ^ 1021, 2 ^ 1023), one, z(5 * 2 ^ 1021, 0) },
      { 2, z(3 * 2 ^ -1074, 2 ^ -1072), one, z(5 * 2 ^ -1074, 0) },
      { 3, z(-3 * 2 ^ 1020, 2 ^ 1022), one, z(2 ^ 510, 2 ^ 511) },
      { 3, z(3 * 2 ^ -1074, -2 ^ -1072), one, z(2 ^ -536, -2 ^ -537) },
      { 3, z(-4, minus_zero), one, z(0, -2) },
      { 4, z(3, 4), one, z(math.log(5), math.atan(4 / 3)) },
      { 4, z(1, 2 ^ -30), one, z(2 ^ -61, 2 ^ -30) },
      { 4, z(1.5 * 2 ^ 1023, 1.5 * 2 ^ 1023), one, z(1023.5 * log2 + math.log(1.5), math.pi / 4) },
      { 4, of(-1074, -1074), one, z(-1073.5 * log2, math.pi / 4) },
      { 5, z(1, 2), one, z(e * math.cos(2), e * math.sin(2)) },
      { 5, z(710, 0.75), one, z(e709 * math.cos(0.75) * e, e709 * math.sin(0.75) * e) },
      { 6, z(-1, 1), one, z(0.75 * math.pi, 0) },
    }
    local function column(n) return list(#cases, function(i) return cases[i + 1][n] end) end
    for i, results in ipairs(evaluate("complex128", column(2), column(3), rows)) do
      assert_near(cases[i][4], results[cases[i][1]])
    end
  end)

  it("has C's types, and is the same in libraries, structs, constants and where kpl cannot tell a type", function()
    local wave = kpl.struct("wave", "float weight; complex64 narrow; kpl_complex128 modes[2];")
    local library = kpl.library([[
      static const kpl_complex128 roots[] = {1, kpl_complex(0, 1), -kpl_complex(2, 0) / 2, kpl_complex(0, -2) * 0.5};
      kpl_complex128 horner(kpl_span_complex128 c, kpl_complex128 at) {
        kpl_complex128 sum = 0;
        for (int64_t k = 0; k < kpl_len(c); k++) sum = sum * at + kpl_at(c, k);
        return sum;
      }
      struct flags { unsigned count : 4; };
    ]], { define = { UNIT = kpl.complex(0, 1) } })
    local rows = {
      { "roots[1] * roots[2] + roots[3]", z(0, -2) },
      { "horner(kpl_slice(c, KPL_ALL), UNIT)", z(-2, 2) },
      { "given * fixed + w.weight * w.narrow - w.modes[1]", z(-2, 4) },
      { "sizeof(w.narrow * 2) + sizeof(w.narrow * 2.0)", z(24, 0) },
      { "sizeof(kpl_complex(1.f, 1.f)) + sizeof cabs(w.narrow)", z(12, 0) },
      { "sizeof w + _Alignof(kpl_complex64)", z(52, 0) },
      { "csqrt(-4) + (double)given", z(1, 2) },
      { "flags.count += 2, flags.count * UNIT", z(0, 3) },
      -- C's own product would turn this NaN into an infinity.
      { "isnan(creal(kpl_reduce(far, kpl_complex(0, 1), p, q, p * q)))", z(1, 0) },
      { "kpl_transform_reduce(c, c, 0) + kpl_count(c, 2)", z(-5, -2) },
    }
    local out, body = kpl.view("complex128", #rows), { "struct flags flags = {1};" }
    for n, row in ipairs(rows) do body[n + 1] = ("out(%d) = (%s);"):format(n - 1, row[1]) end
    kpl.parallel_for(1, {
      out = out, c = kpl.from_table("complex128", { z(1, -1), 2, z(0, -1), z(0, 3) }),
      far = kpl.from_table("complex128", { z(huge, huge) }), given = kpl.complex(1, 2),
      fixed = kpl.const(kpl.complex64 { re = 2, im = 1 }),
      w = kpl.cast(wave, { weight = 2, narrow = z(1, 1), modes = { 0, z(4, 3) } }),
    }, table.concat(body, "\n"), { use = { library } })
    for n, row in ipairs(rows) do assert.same(row[2], out[n - 1], row[1]) end
  end)
end)

describe("complex numbers", function()
  local random = support.random(3)
  local n = 700
  local items = list(n, function() return z(random:integer(-9, 9), random:integer(-9, 9)) end)
  local sums = { items[1] }
  for i = 2, n do sums[i] = model.sum(sums[i - 1], items[i], as_it_is) end

  it("are summed and multiplied by reducers, with pinned bits", function()
    local x, u = kpl.from_table("complex128", items), kpl.view("complex64", n)
    kpl.fill_random(u, kpl.random_pool(5), 0.5, 0.9)
    local reducer = kpl.combine {
      sum = kpl.sum "complex128", turn = kpl.prod "complex128", bins = kpl.array(kpl.sum "complex64", 2),
      drift = kpl.prod "complex64",
    }
    local got = kpl.parallel_reduce(n, { x = x, u = u }, [[
      acc.sum += x(i);
      if (i < 41) acc.turn *= kpl_complex(1, 1);
      acc.bins[i % 2] += x(i) / u(i);
      acc.drift *= u(i);
    ]], reducer)
    assert.same({ sums[n], z(2 ^ 20, 2 ^ 20) }, { got.sum, got.turn })
    assert.equal("436ac8ae751dc4d0", bits.digest(got))
  end)

  it("are scanned", function()
    local x = kpl.from_table("complex64", items)
    local total = kpl.parallel_scan(n, { x = x }, "acc += x(i); if (final) x(i) = acc;", kpl.sum "complex64",
      { total = true })
    assert.same(sums[n], total)
    assert.same(sums, x:to_table())
  end)

  it("go through a team's scratch, collectives and atomics, in checked mode too", function()
    local x, out = kpl.from_table("complex128", items), kpl.view("complex128", 5)
    local narrow, count = kpl.view("complex64", 1), kpl.view("int", 1)
    local args = { x = x, out = out, narrow = narrow, count = count, s = kpl.scratch("complex128", 8) }
    kpl.parallel_for(kpl.team(1, 8), args, [[
      s(team_rank) = x(team_rank);
      kpl_team_barrier();
      const auto mine = s(7 - team_rank);
      const auto sum = kpl_team_sum(mine);
      const auto product = kpl_team_prod(kpl_complex(1, 1));
      const auto before = kpl_team_scan(x(team_rank));
      const auto first = kpl_team_broadcast(mine, 7);
      if (team_rank == 7) out(0) = sum, out(1) = product, out(2) = before, out(3) = first;
      kpl_atomic_add(&out(4), mine);
      kpl_atomic_sub(&narrow(0), mine);
      kpl_atomic_add(&count(0), 1);
    ]], { checked = true })
    assert.same({ sums[8], z(16, 0), sums[7], items[1], sums[8] }, out:to_table())
    assert.same({ model.negation(sums[8]), 8 }, { narrow[0], count[0] })
  end)

  it("take the algorithms that need no order, or are given one", function()
    local x, y = kpl.from_table("complex128", items), kpl.view("complex128", n)
    assert.same(sums[n], kpl.algo.reduce(x))
    kpl.algo.inclusive_scan(x, y)
    assert.same(sums, y:to_table())
    assert.equal(0, kpl.algo.find(x, items[1]))
    local function norm(w) return w.re * w.re + w.im * w.im end
    kpl.algo.sort(x, "creal(x * conj(x)) < creal(y * conj(y))")
    local sorted = x:to_table()
    for i = 2, n do assert.is_true(norm(sorted[i - 1]) <= norm(sorted[i])) end
  end)

  it("can be stepped, and can be volatile", function()
    local v = kpl.from_table("complex128", { z(3, 4), 0, 0, 0, 0, 0 })
    kpl.parallel_for(1, { v = v }, [[
      v(1) = v(0)++, v(2) = --v(0);
      volatile kpl_complex128 shaky = v(0);
      const kpl_complex128 copy = shaky;
      shaky = copy * shaky, shaky += 1, shaky--, ++shaky;
      volatile kpl_complex64 narrow = shaky;
      v(3) = -shaky, v(4) = narrow, v(5) = (double)shaky + cimag(narrow) + !shaky + (narrow == shaky);
    ]])
    assert.same({ z(3, 4), z(3, 4), z(3, 4), z(6, -24), z(-6, 24), z(19, 0) }, v:to_table())
  end)

  it("are folded by key and scanned, at sizes that take the tiled kernels", function()
    local count = 16384 + 5
    local v, keys, totals = kpl.view("complex128", count), kpl.view("int", count), kpl.view("complex128", count)
    kpl.deep_copy(v, z(0, 1))
    kpl.algo.reduce_by_key(keys, v, kpl.view("int", count), totals)
    kpl.algo.inclusive_scan(v, v, "x * y")
    assert.same({ z(0, count), z(-1, 0) }, { totals[0], v[count - 4] })
  end)

  it("are drawn as their parts would be", function()
    for type, part in pairs { complex128 = "double", complex64 = "float" } do
      local v, parts = kpl.view(type, 9), kpl.view(part, 18)
      kpl.fill_random(v, kpl.random_pool(7), -2, 3)
      kpl.fill_random(parts, kpl.random_pool(7), -2, 3)
      parts = parts:to_table()
      assert.same(list(9, function(i) return z(parts[2 * i + 1], parts[2 * i + 2]) end), v:to_table())
    end
  end)

  it("are filled, copied across strides, set and printed", function()
    local v = kpl.view("waves", "complex64", { 2, 2 })
    kpl.deep_copy(v, z(1.5, -2))
    v:set(0, 1, 3)
    v:set(1, 1, kpl.complex(0, 0.25))
    local turned = kpl.view("complex64", { 2, 2 })
    kpl.deep_copy(turned, v:transpose())
    assert.same({ { z(1.5, -2), z(1.5, -2) }, { z(3, 0), z(0, 0.25) } }, turned:to_table())
    assert.equal("[[ 1.5-2i    3+0i]\n [ 1.5-2i 0+0.25i]]", tostring(v):match "\n(.*)")
    assert.equal("complex128(1-2i)", tostring(kpl.complex(1, -2)))
    assert.view_equal(turned, v:transpose())
  end)
end)

describe("what complex numbers cannot do is refused, with the cause:", function()
  local v = kpl.view("waves", "complex128", 4)

  it("in a body", function()
    for body, cause in pairs {
      ["acc += v(i) < 1;"] = "no order", ["acc += creal(kpl_max(v(i), 0));"] = "no order",
      ["kpl_atomic_min(&v(0), 1);"] = "no order", ["kpl_atomic_mul(&v(0), 2);"] = "only atomics",
      ["acc += kpl_min_element(v);"] = "no order",
      ["acc += v(i);"] = "drop the imaginary part", ["double x = v(i) * 2;"] = "drop the imaginary part",
      ["kpl_complex128 t[1] = {{1, 2}};"] = "kpl_complex(re, im)", ["acc += v(i).re;"] = "creal(z)",
      ["v(i) = exp(v(i));"] = "cexp", ["v(i) = ({ v(i) * v(i); });"] = "a statement inside an expression",
      ["if creal(v(i)) > 0 then return end"] = "is Lua",
    } do
      raises(function() kpl.parallel_reduce(4, { v = v }, body) end, "complex_spec.lua", cause)
    end
  end)

  it("where a real number is wanted", function()
    local args = { v = v, y = kpl.view("double", 4), q = kpl.list("double", 1), m = kpl.hash_map("int", "double", 1) }
    local library = kpl.library "struct two { int n; double x; }; double twice(double x) { return 2 * x; }"
    local options = { use = { library } }
    for cause, bodies in pairs {
      ["drop the imaginary part"] = {
        "kpl_push(q, v(i));", "kpl_map_insert(m, 1, v(i));", "kpl_atomic_add(&y(0), v(i));", "twice(v(i));",
        "struct two t = { 1, v(i) };", "struct two t = { .x = v(i) };", "kpl_fill(y, v(i));", "kpl_copy(v, y);",
      },
      ["takes real numbers"] = {
        'kpl_abort("%g", v(i));', 'printf("%g", v(i));', "y(v(i)) = 1;", "kpl_map_find(m, v(i));",
        "kpl_complex(v(i), 1);",
      },
      ["conj(z)"] = { "v(i) = ~v(i);" },
    } do
      for _, body in ipairs(bodies) do raises(function() kpl.parallel_for(1, args, body, options) end, cause) end
    end
  end)

  it("in a reducer, an algorithm or a value", function()
    for _, name in ipairs { "min", "max", "minmax", "minloc" } do
      raises(function() kpl[name] "complex128" end, name, "no order")
    end
    for _, name in ipairs { "sort", "min_element", "is_sorted" } do
      raises(function() kpl.algo[name](v) end, "waves", "no order")
    end
    raises(function() kpl.algo.copy(v, kpl.view("double", 4)) end, "drop the imaginary part")
    raises(function() v[0] = "1+2i" end, "waves", "re and im")
    raises(function() v[0] = { re = 1 } end, "im of complex128")
    raises(function() v[0] = { re = 1, im = 2, j = 3 } end, "no field j")
    raises(function() kpl.complex64(1e39) end, "fits float")
    raises(function() kpl.double(kpl.complex(1, 2)) end, "must be a number")
  end)
end)
