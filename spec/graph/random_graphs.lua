-- Makes random graphs that are free of races and of undefined behaviour, for random_graphs_spec.lua.
--
--   local program = require "spec.graph.random_graphs"(seed, small)
--
-- A program is Lua text that makes views, records a graph, launches it a few times and returns it. So the text that
-- runs is also the listing of a failure. Besides `kpl`, it needs these names:
--
--   optimize                                the graph's option
--   allocate(label, type, shape, options)   a new view of noise: reals in [0, 1), or ints from 1 to 1020
--   scramble(view)                          gives a view that `allocate` made other noise
--   check(discarded, pool)                  is called after each launch of the graph
--
-- A graph is one or two *schemes*, such as a leapfrog, on the *fields* u, v and w of one grid. Half of the graphs also
-- get *obstacles* at random places: launches that an optimiser must work round. A scheme's *temporaries* are its own,
-- and are written before they are read, so they may be discarded.
--
-- Compiling is what costs. So a *run* of neighbouring seeds, one for each scheme, shares a rank, a type and a layout.
-- Sizes, ranges and coefficients are arguments, which keeps them out of a body's text. The first run, and every seventh
-- after it, is *plain*: one scheme on the interior, with no obstacles. So even a short test sees every pass.
--
-- Ints stay from 0 to 1020. No launch makes the largest real more than a tenth larger, plus a constant.

local new_random = require "spec.support.random"
local grid = require "spec.graph.random.grid"
local schemes = require "spec.graph.random.schemes"

local each, commas, braces, Graph = grid.each, grid.commas, grid.braces, grid.Graph
local SCHEMES, OBSTACLES = schemes.SCHEMES, schemes.OBSTACLES

-- The least and greatest extents of a large interior, by rank. A simulated GPU takes the smaller ones.
local EXTENTS = { { { 300, 20000 } }, { { 70, 300 }, { 40, 150 } }, { { 20, 70 }, { 20, 70 }, { 20, 70 } } }
local SMALL_EXTENTS = { { { 300, 2000 } }, { { 70, 100 }, { 40, 70 } }, { { 12, 24 }, { 12, 24 }, { 12, 24 } } }

local function new_graph(seed, small)
  local random, run = new_random(seed), math.floor((seed - 1) / #SCHEMES)
  local shared = new_random(run + 1000003)
  local g = setmetatable({
    random = random, rank = ({ 2, 3, 1, 2, 3 })[run % 5 + 1], type = ({ "double", "float", "int" })[run % 3 + 1],
    layout = shared:pick { "right", "left" }, ghosts = random:pick { 1, 1, 2, 3 }, discards = random:chance(0.8),
    is_regular = random:chance(0.6), storage = random:pick { "own", "own", "own", "padded", "staggered", "sliced" },
    defined = {}, definitions = {}, allocations = {}, discarded = {}, launches = {}, temporaries = 0, library = 0,
  }, Graph)
  g.is_real, g.first = g.type ~= "int", random:pick { 0, 0, -g.ghosts, -g.ghosts, 5 }
  g.is_plain = run % 7 == 0
  if g.is_plain then g.is_regular, g.discards, g.storage = true, true, "own" end
  g.slots_at = random:pick { 1, g.rank + 1 }
  local limits = random:shuffle(each((small and SMALL_EXTENTS or EXTENTS)[g.rank], function(pair) return pair end))
  local is_tiny = g:now_and_then(0.15)
  g.stop = each(limits, function(pair)
    local interior = is_tiny and random:chance(0.7) and random:integer(3, 9) or random:integer(pair[1], pair[2])
    return g.first + interior + 2 * g.ghosts
  end)
  return g
end

local function add_scheme(g, scheme) scheme[1](g, g:any_walls(g.random:pick(scheme.walls))) end

--- A statement by which the host changes a view between two launches of the graph.
local function host_change(g)
  local random, field = g.random, g:any_fields()
  if random:chance(0.5) then return ("scramble(%s)"):format(random:pick(g.allocations)) end
  local cell = g:dimensions(function(d)
    return random:pick { g.first, g.stop[d] - 1, random:integer(g.first, g.stop[d] - 1) }
  end)
  return ("%s:set(%s, %s)"):format(field, commas(cell), g:any_value())
end

return function(seed, small)
  local g = new_graph(seed, small)
  local random = g.random
  g:define("pool", ("kpl.random_pool(%d)"):format(seed))
  add_scheme(g, SCHEMES[(seed - 1) % #SCHEMES + 1])
  if g:now_and_then(0.2) then add_scheme(g, random:pick(SCHEMES)) end
  for _ = 1, g.is_plain and 0 or random:pick { 0, 0, 1, 1, 2, 3 } do
    g.insert_at = random:integer(1, #g.launches + 1)
    random:pick(OBSTACLES)(g, g:any_fields())
  end

  local calls, count = {}, random:pick { 1, 1, 2, 3 }
  for n = 1, count do
    if n > 1 and random:chance(0.8) then calls[#calls + 1] = host_change(g) end
    calls[#calls + 1] = ("graph:launch(%d)"):format(random:integer(g.is_plain and 3 or 0, count == 1 and 20 or 9))
    calls[#calls + 1] = "check(discarded, pool)"
  end
  return table.concat({
    table.concat(g.definitions, "\n"),
    "local discarded = " .. braces(g.discarded),
    "local graph = kpl.graph(function()\n  " .. table.concat(g.launches, "\n  "),
    "end, { optimize = optimize, discard = discarded })",
    table.concat(calls, "\n"),
    "return graph\n",
  }, "\n")
end
