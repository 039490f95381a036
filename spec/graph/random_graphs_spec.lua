-- Random graphs must leave the same bits in every allocation with `optimize = true` as with `optimize = false`.
-- KPL_RANDOM_SEED is the first graph's seed, and KPL_RANDOM_GRAPHS is how many to try.
-- CI: cuda hip no-luajit

if not require "spec.graph.every_pass" "spec/graph/random_graphs_spec.lua" then return end

local kpl = require "kpl"
local make_program = require "spec.graph.random_graphs"
local support = require "spec.support"

local FIRST_SEED = tonumber(os.getenv "KPL_RANDOM_SEED" or 1)
local GRAPHS = tonumber(os.getenv "KPL_RANDOM_GRAPHS" or 14)

-- What `explain` says of each pass that fired.
local PASSES = { "side by side", "fused", "recomputed", "not stored", "closing reduction", "blocked", "boundary" }

kpl.configure { threads = 3 }
PASSES[#PASSES + 1] = kpl.space():is_gpu() and "flat tiles" or "in bands"
local serial = kpl.space "serial"

-- ---- Memory ----

local NOISE = 2 ^ 21
local noise = {}
for _, type in ipairs { "double", "float", "int32" } do noise[type] = kpl.view(type, NOISE, { space = serial }) end
kpl.parallel_for(kpl.range(0, NOISE, { space = serial }), { a = noise.int32, b = noise.float, c = noise.double }, [[
  uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
  a(i) = 1 + (bits >> 40) % 1020;
  b(i) = c(i) = (bits >> 3 & 0xffffffffffff) * 0x1p-48;
]])

--- A whole allocation, in the order of its memory.
local function flat(view) return kpl.wrap(view:data(), view:type(), view:size(), { space = kpl.space() }) end

local function fetch(view)
  local copy = kpl.view(view:label(), view:type(), view:size(), { space = serial, init = false })
  kpl.deep_copy(copy, flat(view))
  return copy
end

--- The first position in two host views where the bits differ, or nil.
local function first_difference(a, b)
  local words = a:type() == "double" and 2 or 1
  local count = a:size() * words
  local function bits(view) return kpl.wrap(view:data(), "uint32", count, { space = "host" }) end
  local first = kpl.parallel_reduce(kpl.range(0, count, { space = serial }), { a = bits(a), b = bits(b) },
    "if (a(i) != b(i)) acc = kpl_min(acc, i);", kpl.min "int64")
  return first < count and math.floor(first / words) or nil
end

local function is_finite(view)
  local range = kpl.range(0, view:size(), { space = serial })
  return view:type() == "int32" or kpl.parallel_reduce(range, { a = view }, "acc += !isfinite(a(i));") == 0
end

--- The indices of the element at a position in an allocation's memory.
local function indices_at(view, position)
  return table.concat(support.list(view:rank(), function(d)
    return view:bounds(d) + math.floor(position / view:stride(d)) % view:extent(d)
  end), ", ")
end

-- ---- Running a program ----

--- Returns the program's state after each launch, what its graph explains, and its allocations.
local function run(program, seed, optimize)
  local random, allocations, states = support.random(seed), {}, {}
  local names = { kpl = kpl, optimize = optimize }

  function names.scramble(view)
    local from = random:integer(0, NOISE - view:size())
    kpl.deep_copy(flat(view), noise[view:type()]:sub { from, from + view:size() })
  end

  function names.allocate(...)
    local view = kpl.view(...)
    allocations[#allocations + 1] = view
    names.scramble(view)
    return view
  end

  -- A discarded view may hold anything, but the memory around it may not.
  function names.check(discarded, pool)
    for _, view in ipairs(discarded) do kpl.deep_copy(view, 0) end
    local state = { pool = pool:state() }
    for n, view in ipairs(allocations) do state[n] = fetch(view) end
    states[#states + 1] = state
  end

  local graph = assert(load(program, "=graph", "t", names))()
  return states, graph:explain(), allocations
end

local function compare(expected, found, allocations)
  for call, state in ipairs(expected) do
    for n, view in ipairs(allocations) do
      if not is_finite(state[n]) then error(("the generator let %s overflow"):format(view:label()), 0) end
      local at = first_difference(state[n], found[call][n])
      if at then
        error(("after launch %d, %s(%s) is %.17g and not %.17g"):format(
          call, view:label(), indices_at(view, at), found[call][n][at], state[n][at]), 0)
      end
    end
    if state.pool ~= found[call].pool then error(("after launch %d, the pools differ"):format(call), 0) end
  end
end

--- Returns what the seed's optimised graph explains.
local function try(seed)
  local program, explanation = make_program(seed, support.small), ""
  local ok, message = pcall(function()
    local expected = run(program, seed, false)
    local found, allocations
    found, explanation, allocations = run(program, seed, true)
    compare(expected, found, allocations)
  end)
  if not ok then
    error(("KPL_RANDOM_SEED=%d KPL_RANDOM_GRAPHS=1: %s\n\n%s\n%s"):format(seed, message, program, explanation), 0)
  end
  return explanation
end

describe("random graphs", function()
  it("give the same bits with and without the optimiser, each of whose passes fires", function()
    local counts = {}
    for seed = FIRST_SEED, FIRST_SEED + GRAPHS - 1 do
      local explanation = try(seed)
      for _, pass in ipairs(PASSES) do
        counts[pass] = (counts[pass] or 0) + (explanation:find(pass, 1, true) and 1 or 0)
      end
    end
    local tally = table.concat(support.list(#PASSES, function(n)
      return ("%s %d"):format(PASSES[n + 1], counts[PASSES[n + 1]])
    end), ", ")
    local is_chosen = os.getenv "KPL_RANDOM_SEED" or os.getenv "KPL_RANDOM_GRAPHS"
    if is_chosen then print(("Of %d graphs: %s"):format(GRAPHS, tally)) end
    -- A few seeds of someone's choosing may all miss.
    if is_chosen and GRAPHS < 100 then return end
    for _, pass in ipairs(PASSES) do assert(counts[pass] > 0, ("%q never fired: %s"):format(pass, tally)) end
  end)
end)
