-- Calls of the algorithms, and seeded operands for them, which the specs of all three levels share.
--
-- A call is written as words. `a` and `b` are inputs of one length that are mostly alike, `like` is `b` with another
-- length, `part` is a short piece of `a`, and `out` and `rest` are outputs with room to spare. `n` is a count, `run` a
-- small one, `middle` an index of `a`, and `u` and `v` are values. The other words are expressions.

local support = require "spec.support"
local models = require "spec.algo.models"

local cases = { limit = 1 }

local function unary(code, fn) return { names = "x, ", code = code, fn = fn } end
local function binary(code, fn) return { names = "x, y, ", code = code, fn = fn } end

-- Each uses the bound name `limit`. `later` is associative but not commutative, and has no identity to lean on.
cases.expressions = {
  test = unary("x > limit", function(x) return x > 1 end),
  square = unary("x * x + limit", function(x) return x * x + 1 end),
  bump = unary("x += limit", function(x) return x + 1 end),
  seven = { names = "", code = "7 * limit", fn = function() return 7 end },
  near = binary("fabs(x) == fabs(y * limit)", function(x, y) return math.abs(x) == math.abs(y) end),
  above = binary("x > y + limit", function(x, y) return x > y + 1 end),
  larger = binary("(x > limit) > (y > limit)", function(x, y) return x > 1 and (y <= 1 or y ~= y) end),
  mix = binary("x - 2 * y + limit", function(x, y) return x - 2 * y + 1 end),
  join = binary("x + y + limit", function(x, y) return x + y + 1 end),
  later = binary("y > limit ? y : x", function(x, y) return y > 1 and y or x end),
}

local function parse(group, text)
  local calls = {}
  for call in text:gmatch "[^;\n]*%a[^;\n]*" do
    local words = {}
    for word in call:gmatch "%S+" do words[#words + 1] = word end
    local name = table.remove(words, 1)
    local title = ("%s(%s)"):format(name, table.concat(words, ", "))
    calls[#calls + 1] = { group = group, name = name, words = words, title = title }
  end
  return calls
end

cases.groups = {
  parse("read", [[
    all_of a test; any_of a test; none_of a test; count a u; count_if a test; find a u; find_if a test
    find_if_not a test; find_end a part; find_end a part above; find_first_of a part; find_first_of a part above
    adjacent_find a; adjacent_find a above; search a part; search a part above; search_n a run u
    search_n a run u above; equal a like; equal a like near; mismatch a like; mismatch a like near
    lexicographical_compare a like; lexicographical_compare a like larger; min_element a; min_element a larger
    max_element a; max_element a larger; minmax_element a; minmax_element a larger; is_sorted a; is_sorted a larger
    is_sorted_until a; is_sorted_until a larger; is_partitioned a test; partition_point a test ]]),
  parse("write", [[
    fill a u; fill_n a n u; uninitialized_fill a u; uninitialized_fill_n a n u; uninitialized_copy a out
    uninitialized_copy_n a n out; sequence a; sequence a u; sequence a u v; for_each a bump; for_each_n a n bump
    generate a seven; generate_n a n seven; transform a out square; transform a b out mix; copy a out; copy_n a n out
    copy_backward a out; copy_if a out test; move a out; move_backward a out; swap_ranges a b; replace a u v
    replace_if a test v; replace_copy a out u v; replace_copy_if a out test v; remove a u; remove_if a test
    remove_copy a out u; remove_copy_if a out test; unique a; unique a near; unique_copy a out; unique_copy a out near
    reverse a; reverse_copy a out; rotate a middle; rotate_copy a middle out; shift_left a n; shift_right a n
    partition_copy a out rest test ]]),
  parse("numeric", [[
    reduce a; reduce a u; reduce a u join; transform_reduce a u join square; transform_reduce a b u
    transform_reduce a b u join mix; inclusive_scan a out; inclusive_scan a out later; inclusive_scan a out later u
    inclusive_scan a a; exclusive_scan a out; exclusive_scan a out u; exclusive_scan a out u later
    exclusive_scan a a u later; transform_inclusive_scan a out join square
    transform_inclusive_scan a out join square u; transform_exclusive_scan a out u join square
    adjacent_difference a out; adjacent_difference a out mix; adjacent_difference a a ]]),
}

cases.whole_only = parse("whole", [[
  sort a; sort a larger; sort_by_key a b; sort_by_key a b larger; stable_partition a test
  reduce_by_key a b out rest; reduce_by_key a b out rest near later ]])

cases.ranges = { "a", "b", "like", "part", "out", "rest" }

local NAN, MINUS_ZERO = 0 / 0, -1 / math.huge

-- How the elements are drawn, by the seed. All are small whole numbers, so sums are exact in any order.
local styles = {
  function(random) return random:integer(-2, 3) end,
  function(random) return random:pick { -1, MINUS_ZERO, 0, 2, NAN } end,
  function(_, place) return math.floor(place * 6) - 2 end,
  function(_, place) return 3 - math.floor(place * 6) end,
  function(random, _, n) return random:chance(1.5 / n) and 3 or 1 end,
  function(random, _, n) return random:chance(0.7 / n) and 0 or 2 end,
}
cases.style_count = #styles

--- The operands, by word. `begins` has each range's first index; by default, 0.
function cases.operands(seed, n, begins)
  local random, style = support.random(seed + 31 * n), styles[seed % #styles + 1]
  local function draw(position) return style(random, position / math.max(n, 1), n + 1) * 1.0 end
  local a, from = support.list(n, draw), random:integer(0, n)
  local function akin(position) return not random:chance(1 / n) and a[position + 1] or draw(position) end
  local operands = {
    a = a,
    b = support.list(n, akin),
    like = support.list(math.max(0, n + random:pick { -1, 0, 0, 1 }), akin),
    part = support.list(random:integer(0, 3), function(position) return a[from + position] or 5 end),
    out = support.list(n + 2, function() return 99 end),
    rest = support.list(n + 1, function() return 98 end),
    n = random:integer(0, n),
    run = random:integer(0, 3),
    u = random:integer(0, 3),
    v = random:integer(-9, -5),
  }
  for _, word in ipairs(cases.ranges) do operands[word].begin = begins and begins[word] or 0 end
  operands.middle = a.begin + random:integer(0, n)
  return operands
end

--- Runs the plain version, which changes the operands, and returns the list of its results.
function cases.model(case, operands)
  local arguments = {}
  for position, word in ipairs(case.words) do arguments[position] = operands[word] or cases.expressions[word].fn end
  return { models[case.name](support.unpack(arguments)) }
end

--- Lists must agree in every element, NaN and the sign of zero included. Arithmetic may lose that sign.
function cases.compare(expected, actual, context, any_zero)
  if #expected ~= #actual then error(("%s: %d values, not %d"):format(context, #actual, #expected), 2) end
  for position, x in ipairs(expected) do
    local y = actual[position]
    if not (x == y and (x ~= 0 or any_zero or 1 / x == 1 / y) or x ~= x and y ~= y) then
      error(("%s: value %d is %s, not %s"):format(context, position, tostring(y), tostring(x)), 2)
    end
  end
end

--- A range as a plain list, for kpl.from_table.
function cases.elements(range) return support.list(#range, function(position) return range[position + 1] end) end

return cases
