-- A random graph as it is being written: its grid, its views, its ranges and its lines.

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

function Graph:allocate(name, type, shape, begins, layout)
  if not self.defined[name] then self.allocations[#self.allocations + 1] = name end
  local options = constructor { layout = ("%q"):format(layout or self.layout), begins = begins and braces(begins) }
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

return {
  INDICES = INDICES, MODULUS = MODULUS, each = each, commas = commas, braces = braces, constructor = constructor,
  int64 = int64, plus = plus, Graph = Graph, policy = policy, subview = subview, from_zero = from_zero,
}
