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

local INDICES = { "i", "j", "k" }
local FIELDS = { "u", "v", "w" }
local MODULUS = 1021

-- ---- Text ----

local function each(list, fn)
  local results = {}
  for n, item in ipairs(list) do results[n] = fn(item, n) end
  return results
end

local function commas(list) return table.concat(list, ", ") end

local function braces(list) return #list == 0 and "{}" or "{ " .. commas(list) .. " }" end

--- A table constructor with sorted keys, from tables that map names to Lua text.
local function constructor(...)
  local entries = {}
  for _, map in ipairs { ... } do
    for name, value in pairs(map) do entries[#entries + 1] = name .. " = " .. value end
  end
  table.sort(entries)
  return braces(entries)
end

local function int64(n) return ("kpl.int64(%d)"):format(n) end

local function plus(index, offset)
  if offset == 0 then return index end
  return ("%s %s %d"):format(index, offset < 0 and "-" or "+", math.abs(offset))
end

-- ---- The grid and its views ----

-- Every field has the cells from `first` to before `stop[d]`. The outer `ghosts` layers surround the interior.
local Graph = {}
Graph.__index = Graph

function Graph:dimensions(fn) return each(self.stop, function(_, d) return fn(d) end) end

function Graph:any_dimension() return self.random:integer(1, self.rank) end

--- Whether to add something that may stop a pass. A plain graph never does.
function Graph:now_and_then(probability) return not self.is_plain and self.random:chance(probability) end

function Graph:extent(d) return self.stop[d] - self.first end

--- The element of `view` that is `offset` from the item along dimension `along`.
function Graph:at(view, along, offset)
  local indices = self:dimensions(function(d) return plus(INDICES[d], d == along and offset or 0) end)
  return ("%s(%s)"):format(view, commas(indices))
end

--- The element of `view` with `index` along one dimension, and the item's own indices along the others.
function Graph:at_index(view, along, index)
  return ("%s(%s)"):format(view, commas(self:dimensions(function(d) return d == along and index or INDICES[d] end)))
end

--- Defines a variable of the program, unless it has been defined.
function Graph:define(name, value)
  if not self.defined[name] then self.definitions[#self.definitions + 1] = ("local %s = %s"):format(name, value) end
  self.defined[name] = true
  return name
end

function Graph:allocate(name, type, shape, begins)
  if not self.defined[name] then self.allocations[#self.allocations + 1] = name end
  local options = constructor { layout = ("%q"):format(self.layout), begins = begins and braces(begins) }
  return self:define(name, ("allocate(%q, %q, %s, %s)"):format(name, type, braces(shape), options))
end

--- Defines a view of the grid, which is stored as `self.storage` says.
function Graph:field(name, type)
  if self.defined[name] then return name end
  local random, storage = self.random, self.storage
  local shape = self:dimensions(function(d) return self:extent(d) end)
  local begins = self:dimensions(function() return self.first end)
  local slot = ({ u = 0, v = 1, w = 2 })[name]
  local memory, cuts
  if storage == "padded" then
    local before = self:dimensions(function() return random:integer(0, 3) end)
    memory = self:allocate(name .. "_padded", type or self.type, each(shape, function(n) return n + 5 end))
    cuts = each(shape, function(n, d) return braces { before[d], before[d] + n } end)
  elseif storage == "sliced" and slot then
    -- The layout decides whether the three fields follow one another or are interleaved.
    cuts = each(shape, function() return "kpl.ALL" end)
    table.insert(shape, self.slots_at, 3)
    table.insert(cuts, self.slots_at, slot)
    memory = self:allocate("fields", self.type, shape)
  else
    if storage == "staggered" then shape = each(shape, function(n) return n + random:integer(0, 1) end) end
    return self:allocate(name, type or self.type, shape, begins)
  end
  return self:define(name, ("kpl.offset_view(%s:sub(%s), %s)"):format(memory, commas(cuts), braces(begins)))
end

--- The three fields, in a random order.
function Graph:any_fields()
  local names = self.random:shuffle(each(FIELDS, function(name) return name end))
  return self:field(names[1]), self:field(names[2]), self:field(names[3])
end

function Graph:temporary()
  self.temporaries = self.temporaries + 1
  local name = self:field("t" .. self.temporaries)
  if self.discards and self.random:chance(0.9) then self.discarded[#self.discarded + 1] = name end
  return name
end

--- A number of the fields' type, in [0, 1) or a valid int.
function Graph:any_value()
  return self.is_real and ("%.3f"):format(self.random:double(0, 0.99)) or self.random:integer(0, MODULUS - 1)
end

function Graph:scalar(value) return ("kpl.cast(%q, %s)"):format(self.type, value) end

-- ---- Ranges ----

--- The cells that are at least `margin` from the grid's edge.
function Graph:inside(margin)
  return {
    lo = self:dimensions(function() return self.first + margin end),
    hi = self:dimensions(function(d) return self.stop[d] - margin end),
  }
end

--- A range for a launch that reads `reach` cells away. In a regular graph it is always the interior.
function Graph:any_range(reach)
  local random = self.random
  if self.is_regular or random:chance(0.4) then return self:inside(self.ghosts) end
  local range = self:inside(reach)
  if random:chance(0.5) then return range end
  local d = self:any_dimension()
  range.lo[d] = random:integer(range.lo[d], math.floor((range.lo[d] + range.hi[d]) / 2))
  range.hi[d] = random:integer(range.lo[d] + 1, range.hi[d])
  return range
end

local function policy(range)
  if #range.lo == 0 then return "1" end
  if #range.lo == 1 then return ("kpl.range(%d, %d)"):format(range.lo[1], range.hi[1]) end
  return ("kpl.mdrange(%s, %s)"):format(braces(range.lo), braces(range.hi))
end

local function subview(view, range)
  return ("%s:sub(%s)"):format(view, commas(each(range.lo, function(lo, d) return braces { lo, range.hi[d] } end)))
end

--- A range of the given extents, somewhere in the grid.
function Graph:window(extents)
  local lo = self:dimensions(function(d) return self.random:integer(self.first, self.stop[d] - extents[d]) end)
  return { lo = lo, hi = each(lo, function(first, d) return first + extents[d] end) }
end

local function from_zero(extents) return { lo = each(extents, function() return 0 end), hi = extents } end

-- ---- Launches ----

--- Adds a line to the graph: at `self.insert_at` if that is set, or else at the end.
function Graph:add(line)
  table.insert(self.launches, self.insert_at or #self.launches + 1, line)
  self.insert_at = self.insert_at and self.insert_at + 1
end

function Graph:copy(to, from) self:add(("kpl.deep_copy(%s, %s)"):format(to, from)) end

--- Staggered fields differ in extents, so only the grid's cells of those are copied.
function Graph:copy_field(to, from)
  if self.storage ~= "staggered" then return self:copy(to, from) end
  self:copy(subview(to, self:inside(0)), subview(from, self:inside(0)))
end

--- In a body, `@` stands for the item's indices and `$T` for the fields' type. `rest` lists the call's last arguments.
function Graph:launch(pattern, label, over, args, body, rest)
  body = body:gsub("@", table.concat(INDICES, ", ", 1, self.rank)):gsub("%$T", self.type)
  local words = { ("%q"):format(label), over, args .. ",\n    [=[ " .. body .. " ]=]" }
  for _, word in ipairs(rest or {}) do words[#words + 1] = word end
  self:add(("kpl.parallel_%s(%s)"):format(pattern, commas(words)))
end

-- A *term* is a C expression, with its `label`, its `args`, and the `weight` by which it can exceed the largest value
-- that it reads. It may also have a `reach`, statements to run `before` it, and a library to `use`.

--- A statement that stores a term in `to`, and its coefficient `c`. An update also depends on the old value.
function Graph:statement(term, is_update)
  if not self.is_real then
    local form = is_update and "to(@) = (to(@) + (%s) + c) %% %d;" or "to(@) = (%s + c) %% %d;"
    return form:format(term.text, MODULUS), self.random:integer(MODULUS * 8, MODULUS * 9)
  end
  local gain = is_update and self.random:double(0.02, 0.1) or self.random:double(0.95, 1.05)
  return (is_update and "to(@) += c * (%s);" or "to(@) = c * (%s);"):format(term.text),
    ("%.6g"):format(gain / term.weight)
end

--- Launches a store of a term. `how` may hold `range`, `is_update`, and a `guard` that comes before the statement.
function Graph:store(to, term, how)
  how = how or {}
  local statement, c = self:statement(term, how.is_update)
  local args = constructor(term.args, { to = to, c = self:scalar(c) })
  local body = (term.before or "") .. (how.guard or "") .. statement
  local over = policy(how.range or self:any_range(term.reach or 0))
  self:launch("for", term.label, over, args, body, { term.use and constructor { use = braces { term.use } } })
end

--- Now and then, text that makes some items store nothing. It reads the view `a`.
function Graph:any_guard()
  local test = self.is_real and "a(@) < 0.5" or "a(@) % 3 == 0"
  if not self:now_and_then(0.2) then return nil end
  return self.random:pick { "if (" .. test .. ") return; ", "if (" .. test .. ") ", "if (i % 4 == 1) return; " }
end

-- ---- Terms that read `a` and `b` at the item's own index ----

local function term_of(label, text, weight, args)
  return { label = label, text = text, weight = weight, args = args }
end

local function sum_of(_, a, b) return term_of("sum", "a(@) + 2 * b(@)", 3, { a = a, b = b }) end

-- Both define the same names.
local LIBRARIES = {
  "enum { GAIN = 2 };\n#define PART(x) (x)\n$T mix($T x, $T y) { return GAIN * PART(x) + y; }",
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
  local is_sum = self.random:chance(0.75)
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
  if not g:now_and_then(0.2) then g:reduce(u, last, range) end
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

-- ---- The program ----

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
