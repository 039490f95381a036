-- The REPL: reads whole statements or expressions, runs them, and prints their values.

local private = ...
local load = loadstring or load

-- ---- Values ----

local MOST_ENTRIES, DEEPEST, LINE_WIDTH = 100, 4, 78

local function sorted_keys(value, length)
  local keys = {}
  for key in next, value do
    if type(key) ~= "number" or key % 1 ~= 0 or key < 1 or key > length then keys[#keys + 1] = key end
  end
  table.sort(keys, function(a, b)
    if type(a) == "number" and type(b) == "number" then return a < b end
    return type(a) .. tostring(a) < type(b) .. tostring(b)
  end)
  return keys
end

--- A table is shown as Lua would write it, on one line if that fits.
local function show(value, depth)
  if type(value) == "string" and depth > 0 then return (("%q"):format(value):gsub("\\\n", "\\n")) end
  local metatable = debug.getmetatable(value)
  if type(value) ~= "table" or metatable and metatable.__tostring then return tostring(value) end
  if depth == DEEPEST then return "{...}" end

  local entries, length = {}, 0
  while rawget(value, length + 1) ~= nil do length = length + 1 end
  local keys = sorted_keys(value, length)
  local most = math.floor(MOST_ENTRIES / 2 ^ depth)
  for n = 1, math.min(length + #keys, most) do
    local key = n <= length and n or keys[n - length]
    local is_name = type(key) == "string" and key:find "^[%a_][%w_]*$"
    local name = n <= length and "" or is_name and key .. " = " or "[" .. show(key, DEEPEST) .. "] = "
    entries[n] = name .. (rawequal(value[key], value) and "{...}" or show(value[key], depth + 1))
  end
  if length + #keys > most then entries[#entries + 1] = ("... (%d more)"):format(length + #keys - most) end

  local line = table.concat(entries, ", ")
  local is_plain_list = #keys == 0 and not line:find "[{\n]"
  if is_plain_list or #line <= LINE_WIDTH - 2 * depth and not line:find "\n" then return "{" .. line .. "}" end
  return "{\n  " .. table.concat(entries, ",\n"):gsub("\n", "\n  ") .. ",\n}"
end

local function print_values(...)
  local texts = { ... }
  for n = 1, select("#", ...) do texts[n] = show(texts[n], 0) end
  io.stdout:write(table.concat(texts, "\t"), "\n")
end

-- ---- Completion ----

local KEYWORDS = [[and break do else elseif end false for function goto if in local nil not or repeat return then true
  until while]]

--- The string keys of a value and of the tables that it inherits from. It runs none of the user's code.
local function members(value)
  local found = {}
  for _ = 1, 10 do
    for key, member in next, type(value) == "table" and value or {} do
      if type(key) == "string" and found[key] == nil then found[key] = member end
    end
    local metatable = debug.getmetatable(value)
    if not metatable then break end
    value = private.classes[tostring(rawget(metatable, "__name")):match "^kpl%.(.*)"] or rawget(metatable, "__index")
  end
  return found
end

local function in_columns(names)
  local width = 0
  for _, name in ipairs(names) do width = math.max(width, #name + 2) end
  local per_line, cells = math.max(1, math.floor((private.terminal_width() or 80) / width)), {}
  for n, name in ipairs(names) do
    cells[n] = name .. (n == #names and "" or n % per_line == 0 and "\n" or (" "):rep(width - #name))
  end
  return table.concat(cells)
end

---@param line string what stands before the cursor
---@param scope table the variables, by name
---@return string? insertion
---@return string? candidates when there are several, and nothing to insert
local function complete(line, scope)
  if not line:find "%S" then return "  " end
  local path, start = line:match "[%w_.:]*$":gsub("^.*%.%.", ""):match "^(.-)([%w_]*)$"
  for name in path:gmatch "[%w_]+" do scope = members(scope[name]) end
  if path == "" then
    for keyword in KEYWORDS:gmatch "%a+" do scope[keyword] = true end
  end

  local names = {}
  for name, member in pairs(scope) do
    local fits = name:find "^[%a_][%w_]*$" and (path:sub(-1) ~= ":" or type(member) == "function")
    if fits and name:sub(1, #start) == start then names[#names + 1] = name end
  end
  if #names == 0 or path:find "^[.:]" then return nil end
  table.sort(names)
  local common = names[1]
  while names[#names]:sub(1, #common) ~= common do common = common:sub(1, -2) end
  return common:sub(#start + 1), #names > 1 and common == start and in_columns(names) or nil
end

-- ---- The loop ----

local function is_unfinished(problem) return problem:find "<eof>'?$" ~= nil end

--- Statements that print an expression's values. It is an argument of the printer, since a tail call would lose the
--- line on LuaJIT. The bracket closes on the expression's own line, before a last comment, or errors would name the
--- next.
local function printing(expression)
  for stop = #expression + 1, 1, -1 do
    local may_end_here = stop > #expression or expression:sub(stop, stop + 1) == "--"
    local statement = may_end_here and "(...)(" .. expression:sub(1, stop - 1) .. ")"
    if statement and load(statement) then return statement end
  end
  return "return " .. expression
end

---@return function? chunk
---@return string? problem nil if more lines may mend it
local function compile(source, locals)
  local expression, as_expression = load("return " .. source, "=stdin")
  if expression then return locals.compile(printing(source)) end
  local statement, problem = load(source, "=stdin")
  if statement then return locals.compile(source) end
  if is_unfinished(problem) or is_unfinished(as_expression) then return nil end
  return nil, problem
end

local function warn(message)
  io.stdout:flush()
  io.stderr:write(message, "\n")
end

--- Lua's own would skip element 0, or only say that it wants a table.
local function guard_ipairs()
  local plain = ipairs
  rawset(_G, "ipairs", function(...)
    local class = private.classify((...))
    if class == "view" or class == "expression" then
      private.raise "ipairs cannot go through a view, whose indices start at 0: write 'for i, x in v:items()'"
    elseif ... == nil or jit and type((...)) ~= "table" then
      private.raise("bad argument #1 to 'ipairs' (table expected, got " .. type((...)) .. ")")
    end
    return plain(...)
  end)
end

---@param request table see run.lua
---@param explain function gives an error its traceback
return function(request, explain)
  local help = request.load_file "lua/command/help.lua"(request.load_file "lua/command/built_ins.lua")
  local locals = request.load_file "lua/command/locals.lua"
  if rawget(_G, "help") == nil then rawset(_G, "help", help) end
  guard_ipairs()
  io.stdout:write(("kpl %s on %s. Try help, or help(kpl.view). Ctrl-D leaves.\n"):format(private.kpl.version,
    jit and "LuaJIT" or _VERSION))

  local function present(...)
    if select("#", ...) == 0 then return end
    if select("#", ...) == 1 and rawequal(..., help) then return help() end
    print_values(...)
    rawset(_G, "_", (...))
  end

  local function run(chunk)
    -- Compiled loops never look for Ctrl-C.
    if jit then jit.off(chunk, true) end
    local succeeded, message = request.call_interruptibly(function() present(chunk(present)) end, explain)
    -- Frames tell nothing new about an error in the line itself.
    if not succeeded then warn(message:match "^(.*)\nstack traceback:[^\n]*\n?[^\n]*\n?[^\n]*$" or message) end
  end

  local function complete_here(line) return complete(line, locals.add_to(members(_G))) end

  local source
  while true do
    local line = request.read_line(source and ">> " or "> ", complete_here)
    if not line then
      io.stdout:write "\n"
      if line == nil and source then warn(select(2, load(source, "=stdin"))) end
      if line == nil then return end
      source = nil
    else
      source = source and source .. "\n" .. line or line
      local chunk, problem = compile(source, locals)
      if chunk or problem then
        if source:find "%S" then request.remember(source) end
        if chunk then run(chunk) else warn(problem) end
        source = nil
      end
    end
  end
end
