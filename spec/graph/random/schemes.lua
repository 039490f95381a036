-- The time steps that random graphs take, and the obstacles that are put among them.

local grid = require "spec.graph.random.grid"
local terms = require "spec.graph.random.terms"

local INDICES, each, commas, braces, constructor = grid.INDICES, grid.each, grid.commas, grid.braces, grid.constructor
local int64, policy, subview, from_zero = grid.int64, grid.policy, grid.subview, grid.from_zero
local term_of, sum_of, library_call, star = terms.term_of, terms.sum_of, terms.library_call, terms.star

-- ---- Schemes ----

local function swap(g, walls)
  local u, v, w = g:any_fields()
  local stencil, guard, source = g:any_stencil(), g:any_guard(), g.random:chance(0.3) and w or nil
  g:store(v, stencil(u, source), { guard = guard })
  walls(v)
  if g:now_and_then(0.15) then return g:copy_field(u, v) end
  if g.random:chance(0.2) then stencil = g:any_stencil() end
  g:store(u, stencil(v, source), { guard = guard })
  walls(u)
end

local function leapfrog(g, walls)
  local buffers, stencil = { g:any_fields() }, g:any_stencil()
  for step = 0, 2 do
    local old, now, new = buffers[step + 1], buffers[(step + 1) % 3 + 1], buffers[(step + 2) % 3 + 1]
    g:store(new, stencil(now, old))
    walls(new)
  end
end

--- Updates in place, as in FDTD.
local function staggered_updates(g, walls)
  local ex, ey, hz = g:any_fields()
  g:store(ey, g:difference(hz, 1, -1), { is_update = true })
  g:store(ex, g:difference(hz, g.rank, -1), { is_update = true, guard = g:any_guard() })
  walls(ey)
  local curl = term_of("curl", ("%s - a(@) + %s - b(@)"):format(g:at("a", g.rank, 1), g:at("b", 1, 1)), 4,
    { a = ex, b = ey })
  curl.reach = 1
  g:store(hz, curl, { is_update = true })
end

--- A pass may recompute the flux inside the divergence, unless that updates a field which the flux reads.
local function flux_and_divergence(g, walls)
  local u, v, w = g:any_fields()
  local d, flux, range = g:any_dimension(), g:temporary(), g:any_range(1)
  local faces = { lo = each(range.lo, function(lo, e) return e == d and lo - 1 or lo end), hi = range.hi }
  local average = term_of("flux", "a(@) + " .. g:at("a", d, 1), 2, { a = u })
  g:store(flux, g.random:chance(0.5) and average or g:point_term(u, w), { range = faces })
  local to = g:now_and_then(0.4) and u or v
  g:store(to, g:difference(flux, d, -1), { range = range, is_update = true })
  walls(to)
  if to == v and g.random:chance(0.5) then g:store(u, sum_of(g, u, v)) end
end

--- Element-wise launches through temporaries, most often with a reduction at the end.
local function chain(g)
  local u, v, w = g:any_fields()
  local range, last = g:any_range(0), u
  for _ = 1, g.random:integer(1, 3) do
    local to = last ~= u and g.random:chance(0.3) and last or g:temporary()
    g:store(to, g:point_term(last, g.random:pick { v, w }), { range = range })
    last = to
  end
  g:store(u, g:point_term(last, v), { range = range, guard = g:any_guard() })
  if g:now_and_then(0.25) then g:store(last, sum_of(g, u, w), { range = range }) end
  local lo, hi = range.lo, range.hi
  if g.random:chance(0.3) then hi = g:dimensions(function(d) return math.max(range.hi[d] - 1, lo[d] + 1) end) end
  if not g:now_and_then(0.2) then g:reduce(u, last, { lo = lo, hi = hi }) end
  if g:now_and_then(0.3) then g:read_total(v) end
end

--- Launches that do not depend on one another.
local function independent(g)
  for _, field in ipairs { g:any_fields() } do
    if g.random:chance(0.3) then
      g:store(field, g:point_term(field, field), { range = g:inside(g.random:integer(0, g.ghosts)) })
    else
      g:any_walls(1)(field)
    end
  end
end

-- A run of seeds takes each of these in turn, with so many boundary loops for each field that it writes.
local SCHEMES = {
  { swap, walls = { 0 } }, { chain, walls = { 0 } }, { swap, walls = { 1, 1, 2, 4 } },
  { flux_and_divergence, walls = { 0, 0, 1 } }, { staggered_updates, walls = { 0, 1 } }, { independent, walls = { 0 } },
  { leapfrog, walls = { 0, 0, 1 } },
}

-- ---- Obstacles ----

local function any_extents(g)
  return g:dimensions(function(d) return g.random:integer(math.ceil(g:extent(d) / 2), g:extent(d)) end)
end

local function shifted(g, view)
  local begins = g:dimensions(function() return g.first + g.random:integer(-1, 1) end)
  return ("kpl.offset_view(%s, %s)"):format(view, braces(begins))
end

--- Two parts of a view that share no element, and their extents: its halves, or its even and odd slices.
local function two_parts(g, view)
  local along, is_interleaved = g:any_dimension(), g.random:chance(0.5)
  local half = math.floor(g:extent(along) / 2)
  local function part(n)
    local lo = g.first + (is_interleaved and n or n * half)
    local cut = is_interleaved and { lo, lo + 2 * half - 1, 2 } or { lo, lo + half }
    local cuts = g:dimensions(function(d) return braces(d == along and cut or { g.first, g.stop[d] }) end)
    return ("%s:sub(%s)"):format(view, commas(cuts))
  end
  local n = g.random:integer(0, 1)
  return part(n), part(1 - n), g:dimensions(function(d) return d == along and half or g:extent(d) end)
end

-- Each takes the three fields in a random order.
local OBSTACLES = {
  -- Launches that may join their neighbours.
  function(g, a, b, c) g:store(a, g:point_term(b, c), { guard = g:any_guard() }) end,
  function(g, a, b) g:store(a, g:any_stencil()(b), { is_update = g.random:chance(0.5) }) end,
  function(g, a) g:any_walls(1)(a) end,
  function(g, a, b, c)
    g:store(a, library_call(g, b, c))
    g:store(b, library_call(g, a, c))
  end,
  function(g, a, b, c)
    local flags = g:field("flags", "int")
    local args = constructor { flag = flags, a = a, b = b }
    g:launch("for", "flag", policy(g:any_range(0)), args, "flag(@) = a(@) > b(@);")
    g:store(c, term_of("choose", "(flag(@) ? a(@) : b(@))", 1, { flag = flags, a = a, b = c }))
  end,
  function(g, a, b)
    local range, d = g:inside(g.ghosts), g:any_dimension()
    range.hi[d] = range.lo[d]
    g:store(a, sum_of(g, a, b), { range = range })
  end,

  -- Reads of no fixed reach.
  function(g, a, b)
    local d = g:any_dimension()
    local index = g.random:pick { "lo + index(@) % n", "lo + (" .. INDICES[d] .. " - lo + 1) % n" }
    g:store(a, term_of("gather", g:at_index("a", d, index), 1, {
      a = b, index = g:field("counts", "int"),
      lo = int64(g.first), n = int64(g:extent(d)),
    }))
  end,

  -- Copies and fills.
  function(g, a, b) g:copy_field(a, b) end,
  function(g, a, b)
    local extents, from = any_extents(g), g.random:pick { a, b }
    g:copy(subview(a, g:window(extents)), subview(from, g:window(extents)))
  end,
  function(g, a)
    local to = g.random:chance(0.3) and a or subview(a, g:window(any_extents(g)))
    g:copy(to, g:any_value())
  end,

  -- Aliases.
  function(g, a, b) g:store(a, sum_of(g, g.random:pick { a, b }, a)) end,
  function(g, a, b) g:store(a, sum_of(g, shifted(g, b), b), { range = g:any_range(1) }) end,
  function(g, a, b, c) g:store(shifted(g, a), sum_of(g, b, c), { range = g:any_range(1) }) end,
  function(g, a, b, c)
    local extents = any_extents(g)
    local function part(view) return subview(view, g:window(extents)) end
    g:store(part(a), sum_of(g, part(b), part(c)), { range = from_zero(extents) })
  end,
  function(g, a, b)
    local side = math.min(g:extent(1), g:extent(g.rank))
    local extents = g:dimensions(function(d) return (d == 1 or d == g.rank) and side or g:extent(d) end)
    local window = g:window(extents)
    local square = subview(b, window)
    g:store(subview(a, window), sum_of(g, square .. ":transpose()", square), { range = from_zero(extents) })
  end,
  function(g, a)
    local to, from, extents = two_parts(g, a)
    g:store(to, sum_of(g, from, from), { range = from_zero(extents) })
  end,
  function(g, a)
    local text, weight = star(g, 1)
    local term = term_of("red_black", text, weight, { a = a, colour = int64(g.random:integer(0, 1)) })
    local guard = ("if ((%s + colour) & 1) return; "):format(table.concat(INDICES, " + ", 1, g.rank))
    g:store(a, term, { range = g:any_range(1), guard = guard })
  end,

  -- Results that later launches read.
  function(g, a, b, c)
    g:reduce(a, b, g:any_range(0))
    g:read_total(c)
  end,
  function(g, a, b, c)
    local cell = "(" .. commas(g:dimensions(function(d) return d == 1 and "i" or "line" end)) .. ")"
    local args = { a = a, to = b, line = int64(g.first + 2), n = g:scalar(g:extent(1)) }
    local body = ("acc += a%s; if (final) to%s = acc / n;"):format(cell, cell)
    local rest = { ("kpl.sum %q"):format(g.type), constructor { into = g:allocate("total", g.type, {}) } }
    g:launch("scan", "prefixes", policy { lo = { g.first }, hi = { g.stop[1] } }, constructor(args), body, rest)
    g:read_total(c)
  end,

  -- Launches that no pass can look into.
  function(g, a, b)
    local term = sum_of(g, a, b)
    term.label, term.before = "unparsed", "enum __attribute__((packed)) { UNREAD }; "
    g:store(a, term)
  end,
  function(g, a, b)
    local indices = g:dimensions(function(d) return d == g.rank and "n" or "lo + league_rank" end)
    local body = ("KPL_TEAM_FOR(n, lo, hi) { to(%s) = a(%s); }"):format(commas(indices), commas(indices))
    local args = { to = a, a = b, lo = int64(g.first), hi = int64(g.stop[g.rank]) }
    g:launch("for", "teams", ("kpl.team(%d)"):format(g.rank == 1 and 1 or 4), constructor(args), body)
  end,
}

return {
  SCHEMES = SCHEMES, OBSTACLES = OBSTACLES,
}
