-- CI: hip

local kpl = require "kpl"
local support = require "spec.support"
local list = support.list

local n = support.size(4000, 700) -- The sum of the indices stays exact in a float.

local arithmetic = [[
  kpl_typeof(v) mine = i + 1;
  tickets(i) = kpl_atomic_add(&v(0), 1);
  kpl_atomic_sub(&v(1), mine);
  kpl_atomic_min(&v(2), mine + 4);
  kpl_atomic_max(&v(3), mine);
  kpl_atomic_add(&v(4), kpl_atomic_exchange(&v(5), mine));
  for (kpl_typeof(v) seen = kpl_atomic_load(&v(6)), old;; seen = old)
    if ((old = kpl_atomic_compare_exchange(&v(6), seen, seen + 2)) == seen) break;
  kpl_atomic_store(&v(7), 9);
  kpl_atomic_min(&v(8), mine * sign);
  kpl_atomic_max(&v(9), mine * sign);
]]

local logic = [[
  kpl_typeof(v) bit = (kpl_typeof(v))1 << (i % 3 * (int)sizeof(bit) * 3);
  kpl_atomic_or(&v(10), bit);
  kpl_atomic_and(&v(11), ~bit);
  kpl_atomic_xor(&v(12), i + 1);
]]

describe("atomics", function()
  for _, type in ipairs { "int32", "uint32", "int64", "uint64", "float", "double" } do
    it("lose no update, and return the old value, on " .. type, function()
      local whole, sign = type:find "int", type:find "^u" and 1 or -1
      local triangle, top = n * (n + 1) / 2, type:find "64" and 2 ^ 24 or 2 ^ 12
      local mask = whole and 1 + top + top * top or 0
      local v = kpl.from_table(type, { 0, triangle + 3, 1e6, 0, 0, 0, 0, 0, 7, sign < 0 and -1e6 or 0, 2, mask + 2, 0 })
      local tickets = kpl.view("int", n)
      local body = arithmetic .. (whole and logic or "")
      kpl.parallel_for(n, { v = v, tickets = tickets, sign = kpl.cast(type, sign) }, body)

      local got = v:to_table()
      assert.same({ n, 3, 5, n }, { got[1], got[2], got[3], got[4] })
      assert.same({ triangle, 2 * n, 9 }, { got[5] + got[6], got[7], got[8] })
      assert.same(sign < 0 and { -n, -1 } or { 1, n }, { got[9], got[10] })
      -- The exclusive or of 1 to n is n, when 4 divides n.
      if whole then assert.same({ mask + 2, 2, n }, { got[11], got[12], got[13] }) end

      tickets = tickets:to_table()
      table.sort(tickets)
      assert.same(list(n, function(i) return i end), tickets)
    end)
  end

  it("build a histogram while threads contend, and evaluate their arguments once", function()
    local items, bins = support.size(3e6, 3000), kpl.view("int", 6)
    kpl.parallel_for(items, { bins = bins }, [[
      int b = i % 3, one = 1;
      kpl_atomic_add(&bins(b++), one++);
      kpl_atomic_add(&bins(b + 2), one);
    ]])
    local third = items / 3
    assert.view_equal({ third, third, third, 2 * third, 2 * third, 2 * third }, bins)
  end)
end)
