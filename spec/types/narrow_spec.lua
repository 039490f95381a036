-- Built-ins that follow the width of their argument: the counts of bits, and atomics below 32 bits.
-- CI: hip

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

describe("kpl_popcount, kpl_clz and kpl_ctz", function()
  it("count within the width of an integer's own type", function()
    local random, n = support.random(1), 200
    -- Each item is 64 digits, the lowest first.
    local items = list(n, function(i)
      local first, last = random:integer(0, 63), random:integer(0, 63)
      return list(64, function(at)
        return (i == 1 or i > 1 and at >= first and at <= last and random:chance(0.5)) and 1 or 0
      end)
    end)
    local out = kpl.view("int", { n, 8, 3 })
    kpl.parallel_for(n, { digits = kpl.from_table("uint64", items), out = out }, [[
      #define COUNT(row, T) \
        out(i, row, 0) = kpl_popcount((T)x), out(i, row, 1) = kpl_clz((T)x), out(i, row, 2) = kpl_ctz((T)x)
      uint64_t x = 0;
      for (int at = 0; at < 64; at++) x |= digits(i, at) << at;
      COUNT(0, int8_t), COUNT(1, uint8_t), COUNT(2, int16_t), COUNT(3, uint16_t);
      COUNT(4, int32_t), COUNT(5, uint32_t), COUNT(6, int64_t), COUNT(7, uint64_t);
    ]])
    assert.same(list(n, function(i)
      return list(8, function(row)
        local digits = table.concat(items[i + 1], "", 1, math.floor(8 * 2 ^ math.floor(row / 2)))
        return { #digits:gsub("0", ""), #digits:match "0*$", #digits:match "^0*" }
      end)
    end), out:to_table())
  end)

  it("refuse a floating-point number", function()
    raises(function() kpl.parallel_reduce(1, { x = 1 }, "acc += kpl_clz(x);") end, "take an integer")
  end)
end)

describe("atomics", function()
  local n = support.size(40001, 701)

  it("work on 8 and 16 bits side by side, and leave the neighbours alone", function()
    local views, types = {}, { "int8", "uint8", "int16", "uint16" }
    for _, type in ipairs(types) do
      views["of_" .. type] = kpl.from_table(type, { 0, 0, 1, 100, 0, 0, 127, 0, 0, 0, 0, 0, 77 })
    end
    kpl.parallel_for(n, views, [[
      #define UPDATE(v)                                                                      \
        kpl_atomic_add(&v(0), 3), kpl_atomic_sub(&v(1), 1), kpl_atomic_mul(&v(2), 3);        \
        kpl_atomic_min(&v(3), -(i % 5)), kpl_atomic_max(&v(4), i % 90);                      \
        kpl_atomic_or(&v(5), 1 << i % 6), kpl_atomic_and(&v(6), ~(1 << i % 3));              \
        kpl_atomic_xor(&v(7), 21), kpl_atomic_add(&v(8), kpl_atomic_exchange(&v(9), 1));     \
        for (kpl_typeof(v) seen = kpl_atomic_load(&v(10)), old;; seen = old)                 \
          if ((old = kpl_atomic_compare_exchange(&v(10), seen, seen + 2)) == seen) break;    \
        if (i == 500) v(11) = 55;                                                            \
        kpl_atomic_store(&v(12), 9);
      UPDATE(of_int8) UPDATE(of_uint8) UPDATE(of_int16) UPDATE(of_uint16)
    ]])
    for _, type in ipairs(types) do
      local range, signed = 2 ^ tonumber(type:match "%d+"), type:find "^int"
      local function wrap(x) return signed and (x + range / 2) % range - range / 2 or x % range end
      local power = 1
      for _ = 1, n do power = wrap(3 * power) end
      local least = signed and -4 or 0
      assert.same({ wrap(3 * n), wrap(-n), power, least, 89, 63, 120, 21, wrap(n - 1), 1, wrap(2 * n), 55, 9 },
        views["of_" .. type]:to_table(), type)
    end
  end)

  it("work on bools and halves, and multiply numbers of any type", function()
    local args = {
      flags = kpl.from_table("bool", { false, false, true }), winners = kpl.view("int", 1),
      h = kpl.from_table("half", { 0, 0, 1, 9, 0 }), d = kpl.from_table("double", { 1 }),
      l = kpl.from_table("int64", { 1 }),
    }
    kpl.parallel_for(600, args, [[
      if (!kpl_atomic_exchange(&flags(0), true)) kpl_atomic_add(&winners(0), 1);
      kpl_atomic_add(&flags(1), true);
      kpl_atomic_and(&flags(2), i != 77);
      kpl_atomic_add(&h(0), 0.5), kpl_atomic_sub(&h(1), 2);
      kpl_atomic_min(&h(3), i ? i * 0.25 : NAN), kpl_atomic_max(&h(4), i);
      if (i % 100 == 0) kpl_atomic_mul(&h(2), -2), kpl_atomic_mul(&d(0), 1.5), kpl_atomic_mul(&l(0), -100);
    ]])
    assert.same({ { true, true, false }, { 1 }, { 300, -1200, 64, 0.25, 599 }, { 1.5 ^ 6 }, { 1e12 } },
      { args.flags:to_table(), args.winners:to_table(), args.h:to_table(), args.d:to_table(), args.l:to_table() })
  end)

  it("publish earlier stores across a kpl_memory_fence", function()
    local parts, total = kpl.view("int", n), kpl.view("int64", 2)
    kpl.parallel_for(n, { parts = parts, total = total }, [[
      parts(i) = i;
      kpl_memory_fence();
      if (kpl_atomic_add(&total(0), 1) < kpl_size(parts) - 1) return;
      kpl_memory_fence();
      for (int64_t j = 0; j < kpl_size(parts); j++) total(1) += kpl_atomic_load(&parts(j));
    ]])
    assert.same({ n, n * (n - 1) / 2 }, total:to_table())
  end)
end)
