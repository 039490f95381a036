-- The parts that random graphs are made of: terms, stencils, boundary loops and reductions.

local grid = require "spec.graph.random.grid"

local INDICES, MODULUS, commas, braces = grid.INDICES, grid.MODULUS, grid.commas, grid.braces
local constructor, int64, plus, Graph, policy = grid.constructor, grid.int64, grid.plus, grid.Graph, grid.policy

-- ---- Terms that read `a` and `b` at the item's own index ----

local function term_of(label, text, weight, args)
  return { label = label, text = text, weight = weight, args = args }
end

local function sum_of(_, a, b) return term_of("sum", "a(@) + 2 * b(@)", 3, { a = a, b = b }) end

-- Both define the same names.
local LIBRARIES = {
  "enum { GAIN = 2 };\n#define PART(x) (x)\n$T gained($T x) { return GAIN * PART(x); }\n" ..
    "$T mix($T x, $T y) { return gained(x) + y; }",
  "static const int GAIN[] = {1, 2};\n#define PART(x) (2 * (x))\n$T mix($T x, $T y) { return GAIN[0] * x + PART(y); }",
}

local function library_call(g, a, b)
  g.library = g.library % #LIBRARIES + 1
  local term = term_of("library", "mix(a(@), b(@)) + PART(b(@))", 5, { a = a, b = b })
  local source = LIBRARIES[g.library]:gsub("%$T", g.type)
  term.use = g:define("library" .. g.library, "kpl.library [[\n" .. source .. " ]]")
  return term
end

local POINT_TERMS = {
  sum_of, sum_of, sum_of, library_call, library_call,
  function(g, a, b)
    local weights = braces { g.random:pick { 0.5, 1 }, g.random:pick { 1.5, 2 } }
    return term_of("numbers", "($T)(n[0] * a(@) + n[1] * b(@))", 3, { a = a, b = b, n = weights })
  end,
  function(g, a, b)
    local record = constructor { gain = g:scalar(g.random:integer(1, 2)), b = b }
    return term_of("record", "gas.gain * a(@) + gas.b(@)", 3, { a = a, gas = record })
  end,
  function(g, a, b)
    local constant = ("kpl.const(kpl.int32(%d))"):format(g.random:integer(1, 2))
    return term_of("constant", "K * a(@) + b(@)", 3, { a = a, b = b, K = constant })
  end,
  function(_, a, b) return term_of("views", "a(@) + f[0](@) + f[1](@)", 3, { a = a, f = braces { b, a } }) end,
  function(g, a, b)
    local key = g.is_real and "(int)(fmin(fabs(b(@)), 1) * 1020)" or "b(@)"
    local args = { a = a, b = b, values = g:allocate("values", g.type, { MODULUS }) }
    return term_of("look_up", "3 * a(@) + values(" .. key .. ")", 4, args)
  end,
  function(g, a, b)
    local args = { a = a, b = b, divisor = g:field("counts", "int") }
    return term_of("divide", "2 * a(@) + b(@) + 5000 / divisor(@) % 2", 4, args)
  end,
  function(g, a, b) -- an input that is larger than the grid, and lies the other way in memory
    local shape = g:dimensions(function(d) return g:extent(d) + 5 end)
    local begins = g:dimensions(function() return g.first - 2 end)
    local mask = g:allocate("mask", "int", shape, begins, g.layout == "left" and "right" or "left")
    local text = ("(%s & 1 ? 2 * a(@) : b(@)) + %s %% 2"):format(g:at("m", 1, -2), g:at("m", g.rank, 1))
    return term_of("masked", text, 3, { a = a, b = b, m = mask })
  end,
  function(g, a, b)
    local draw = g.is_real and "kpl_rand_float(rng)" or "(int)kpl_rand_below(rng, 100)"
    return term_of("draw", "2 * a(@) + b(@) + " .. draw, 4, { a = a, b = b, rng = "pool" })
  end,
}

function Graph:point_term(a, b) return self.random:pick(POINT_TERMS)(self, a, b) end

-- ---- Stencils of `a` ----

-- Each gives the text and the weight. Opposite sides differ in weight, so that a mirrored read shows.
local function star(g, reach)
  local parts = { "a(@)" }
  for d = 1, g.rank do parts[d + 1] = ("%s + %d * %s"):format(g:at("a", d, -reach), d + 1, g:at("a", d, reach)) end
  return table.concat(parts, " + "), ({ 4, 8, 13 })[g.rank]
end

local function corners(g, reach)
  local function corner(sign)
    return "a(" .. commas(g:dimensions(function(d) return plus(INDICES[d], d == 2 and -sign or sign) end)) .. ")"
  end
  return ("a(@) + %s + 2 * %s"):format(corner(-reach), corner(reach)), 4
end

local function one_sided(g, reach)
  return "a(@) + 2 * " .. g:at("a", g:any_dimension(), g.random:pick { -reach, reach }), 3
end

local function looped_line(g, reach)
  local d = g:any_dimension()
  local loop = ("$T sum = 0; for (int d = %d; d <= %d; d++) sum += (d + 4) * %s; "):format(
    -reach, reach, g:at_index("a", d, INDICES[d] .. " + d"))
  return "sum", 4 * (2 * reach + 1), loop
end

local function looped_box(g, reach)
  if g.rank == 3 then reach = math.min(reach, 1) end
  local loops = g:dimensions(function(d) return ("for (int d%d = %d; d%d < %d; d%d++) "):format(
    d, -reach, d, reach + 1, d) end)
  local indices = g:dimensions(function(d) return INDICES[d] .. " + d" .. d end)
  return "sum", (2 * reach + 1) ^ g.rank, ("$T sum = 0; %ssum += a(%s); "):format(table.concat(loops), commas(indices))
end

local STENCILS = { star, star, star, corners, one_sided, looped_line, looped_box }

--- Chooses a stencil, and returns a function that makes its term for a view. It may add a term of the view `b`.
function Graph:any_stencil()
  local reach = self.random:chance(0.05) and 0 or self.random:pick { 1, self.ghosts }
  local text, weight, before = self.random:pick(STENCILS)(self, reach)
  local is_mixed = self:now_and_then(0.25)
  local choice = self.random:pick(POINT_TERMS)
  return function(a, b)
    local term = is_mixed and choice(self, a, b or a) or term_of("", b and "b(@)", b and 1 or 0, { a = a, b = b })
    term.text = term.text and text .. " + " .. term.text or text
    term.label, term.weight, term.reach, term.before = "stencil", term.weight + weight, reach, before
    return term
  end
end

--- The difference between two neighbours of `a`. `side` is -1 or 1.
function Graph:difference(a, along, side)
  local term = term_of("difference", self:at("a", along, side) .. " - a(@)", 2, { a = a })
  term.reach = 1
  return term
end

-- ---- Boundary loops ----

-- Each gives a body for the faces across dimension `d`, and its scalars. `cell(index)` is an element of such a face.
local FACES = {
  function(g, _, cell) return cell(g.first) .. " = " .. cell(g.first + 1) .. ";" end,
  function(g, d, cell)
    local first, last = g.first, g.stop[d] - 1
    local ends = g.random:pick { { first, first + 1 }, { last, last - 1 }, { last, last - 2 } }
    if g:now_and_then(0.25) then ends = { first, last - 1 } end
    return cell "edge" .. " = " .. cell "from" .. ";",
      { edge = int64(ends[1]), from = ("kpl.int32(%d)"):format(ends[2]) }
  end,
  function(g, d, cell)
    local stop = (g.first == 0 and "kpl_extent(a, %d)" or "kpl_end(a, %d)"):format(d - 1)
    return ("%s = %s; %s = %s;"):format(cell(g.first), cell(g.first + 1), cell(stop .. " - 1"), cell(stop .. " - 2"))
  end,
  function(g, d, cell)
    return cell(("kpl_begin(a, %d)"):format(d - 1)) .. " = c;", { c = g:scalar(g:any_value()) }
  end,
}

local function periodic_faces(g, d, cell)
  local body = ("%s = %s; %s = %s;"):format(cell "lo", cell "hi - 1", cell "hi", cell "lo + 1")
  return body, { lo = int64(g.first), hi = int64(g.stop[d] - 1) }
end

--- A loop of one rank less than the grid's.
local function face_loop(g, d)
  local function cell(index)
    local indices = g:dimensions(function(e) return e == d and index or INDICES[e < d and e or e - 1] end)
    return "a(" .. commas(indices) .. ")"
  end
  local body, scalars = (g:now_and_then(0.2) and periodic_faces or g.random:pick(FACES))(g, d, cell)
  local range = g:inside(g.random:pick { 0, g.ghosts })
  table.remove(range.lo, d)
  table.remove(range.hi, d)
  return function(a) g:launch("for", "face", policy(range), constructor({ a = a }, scalars or {}), body) end
end

--- A loop of the grid's rank over the ghost layers of one side.
local function thin_loop(g, d)
  local range, side = g:inside(g.random:pick { 0, g.ghosts }), g.random:pick { -1, 1 }
  range.lo[d] = side == 1 and g.first or g.stop[d] - g.ghosts
  range.hi[d] = range.lo[d] + g.ghosts
  local body = "a(@) = " .. g:at("a", d, side * g.ghosts) .. ";"
  return function(a) g:launch("for", "layers", policy(range), constructor { a = a }, body) end
end

--- Chooses `count` boundary loops, and returns a function that launches them on a view.
function Graph:any_walls(count)
  local loops = {}
  for n = 1, count do loops[n] = (self.random:chance(0.7) and face_loop or thin_loop)(self, self:any_dimension()) end
  return function(a)
    for _, loop in ipairs(loops) do loop(a) end
  end
end

-- ---- Reductions ----

--- Reduces `a` and `b` into the view `total`.
function Graph:reduce(a, b, range)
  local is_sum = self.random:chance(0.6)
  local reducer = ("kpl.%s %q"):format(is_sum and "sum" or "max", self.type)
  local body = is_sum and "acc += a(@) + b(@);" or "acc = kpl_max(acc, a(@) + b(@));"
  local into = constructor { into = self:allocate("total", self.type, {}) }
  self:launch("reduce", "total", policy(range), constructor { a = a, b = b }, body, { reducer, into })
end

function Graph:read_total(to)
  local cells = 1
  for d = 1, self.rank do cells = cells * self:extent(d) end
  local args = { total = self:allocate("total", self.type, {}) }
  self:store(to, term_of("read_total", "total()", 2 * cells, args), { is_update = true })
end

return {
  term_of = term_of, sum_of = sum_of, library_call = library_call, star = star,
}
