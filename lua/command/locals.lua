-- Keeps the REPL's top-level locals from one entry to the next, as if all its entries were one script.
--
-- An entry is compiled as a function whose upvalues are the kept locals that it mentions, and is joined to their cells.
-- After its last statement it makes a closure that mentions every word of the entry. That closure's upvalues are the
-- locals that are then in scope, so their cells are the ones to keep.

local load = loadstring or load

local locals = {}

--- By name: a closure, and the number of its upvalue that is the local.
local cells = {}

local function is_name(word) return load("local " .. word) ~= nil end

--- `_` is left out, since that is the last result.
local function names_in(source)
  local names, seen = {}, { _ = true, _ENV = true }
  for word in source:gmatch "[%a_][%w_]*" do
    if not seen[word] and is_name(word) then names[#names + 1] = word end
    seen[word] = true
  end
  return names
end

--- The numbers of a closure's upvalues, by name.
local function upvalues(closure)
  local numbers = {}
  for n = 1, debug.getinfo(closure, "u").nups do numbers[debug.getupvalue(closure, n)] = n end
  numbers._ENV = nil
  return numbers
end

local function keep(closure)
  for name, n in pairs(upvalues(closure)) do cells[name] = { closure, n } end
end

--- A constant would have no cell, so each `<const>` goes. One in a string or a comment stays: there, any word will do.
local function without_const(source)
  return (source:gsub("()(<%s*const%s*>)()", function(start, attribute, stop)
    local is_code = not load(source:sub(1, start - 1) .. "<unknown>" .. source:sub(stop))
    return is_code and attribute:gsub("%S", " ") or nil
  end))
end

--- Compiles statements, which load() accepts, so that they see the kept locals and add their own.
---@return function? chunk
---@return string? problem
function locals.compile(source)
  -- A view that is to be closed would be gone by the next entry.
  source = without_const(source):gsub("^(%s*local%s+[%w_]+%s*)<%s*close%s*>", "%1")
  local kept, mentions = { "local kpl_keep" }, {}
  for n, name in ipairs(names_in(source)) do
    mentions[n] = "_ = " .. name
    if cells[name] then kept[#kept + 1] = name end
  end
  local start = table.concat(kept, ", ") .. " = ... return function(...) " .. source
  local finish = ("\n;kpl_keep(function() local _ %s end)"):format(table.concat(mentions, " "))
  local maker = load(start .. finish .. " end", "=stdin")
  if not maker then -- It ends with a `return`.
    local problem
    maker, problem = load(start .. "\nend", "=stdin")
    if not maker then return nil, problem end
  end
  local chunk = maker(keep)
  for name, n in pairs(upvalues(chunk)) do
    if cells[name] then debug.upvaluejoin(chunk, n, cells[name][1], cells[name][2]) end
  end
  return chunk
end

--- Adds the kept locals to a table of names and values.
function locals.add_to(scope)
  for name, cell in pairs(cells) do scope[name] = select(2, debug.getupvalue(cell[1], cell[2])) or false end
  return scope
end

return locals
