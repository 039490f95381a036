-- The REPL's help(). Its words are the annotations in lua/definitions, which editors read too.

local private = ...
local kpl = private.kpl

-- How the definitions' local tables are spelled in a script.
local PREFIXES = { tools = "kpl.tools", algo = "kpl.algo" }

local function full_name(name) return (name:gsub("^%a+", PREFIXES)) end

--- Leaves out the type, which ends at the first blank outside brackets.
local function words_of_parameter(annotation)
  for _, pattern in ipairs { "^%b{}", "^%a+%b<>", "^fun%b()", "^%S+" } do
    local words = annotation:match(pattern .. "%s*(.*)$")
    if words then return words ~= "" and words end
  end
end

local function read_topic(comments, parameters)
  local topic = { text = {}, notes = {} }
  local optional = {}
  for _, line in ipairs(comments) do
    local name, mark, annotation = line:match "^@param (%S-)(%??) (.*)$"
    if name then
      optional[name] = mark == "?"
      local words = words_of_parameter(annotation)
      if words then topic.notes[#topic.notes + 1] = ("  %-10s %s"):format(name, words) end
    elseif not line:find "^@" then
      topic.text[#topic.text + 1] = line:sub(2)
    end
  end
  topic.parameters = parameters:gsub("[%w_]+", function(name) return optional[name] and "[" .. name .. "]" end)
  return topic
end

--- By name, such as "kpl.view" or "view:sub".
local topics = {}
--- By prefix, such as "kpl.algo.": what holds for all of them.
local footnotes = {}

local function read_definitions(source)
  local comments = {}
  for line in source:gmatch "(.-)\n" do
    local name, parameters = line:match "^function ([%w_.:]+)%((.*)%) end$"
    local aliases, original = line:match "^([%w_., ]+) = ([%w_]+%.[%w_]+)"
    local family = line:match "^local (%a+) = {}$"
    if family then
      local text = read_topic(comments, "").text
      if #text > 0 then footnotes[full_name(family) .. "."] = table.concat(text, "\n") end
    elseif name and name:find "^array:" then
      for _, class in ipairs { "view", "expression" } do
        topics[name:gsub("^array", class)] = read_topic(comments, parameters)
      end
    elseif name then
      topics[full_name(name)] = read_topic(comments, parameters)
    elseif aliases then
      for alias in aliases:gmatch "[%w_.]+" do topics[full_name(alias)] = topics[full_name(original)] end
    end
    if line:find "^%-%-%-" then comments[#comments + 1] = line:sub(4) else comments = {} end
  end
end

for path, source in pairs(private.embedded()) do
  if path:find "^lua/definitions/" then read_definitions(source) end
end

--- Every table of functions, by the prefix of their names.
local function families()
  local found = { ["kpl."] = kpl, ["mpi."] = package.loaded["kpl.mpi"] }
  found["fft."], found["blas."] = package.loaded["kpl.fft"], package.loaded["kpl.blas"]
  for name, member in pairs(kpl) do
    if type(member) == "table" then found["kpl." .. name .. "."] = member end
  end
  for name, methods in pairs(private.classes) do found[name:match "%S+$" .. ":"] = methods end
  return found
end

local function class_prefix(value)
  local metatable = debug.getmetatable(value)
  local name = metatable and tostring(rawget(metatable, "__name")):match "^kpl%..-(%a+)$"
  return name and name .. ":"
end

--- A topic's name, or a family's prefix.
local function name_of(subject)
  if type(subject) == "string" then
    local short = subject:gsub("^kpl%.", "")
    for _, name in ipairs { subject, "kpl." .. subject, short, "kpl.io." .. short, "view:" .. short } do
      if topics[name] then return name end
    end
    for name in pairs(topics) do
      local prefix = name:match "^.*[.:]"
      if prefix == short .. "." or prefix == "kpl." .. short .. "." then return prefix end
    end
    return nil
  end
  for prefix, family in pairs(families()) do
    if rawequal(family, subject) then return prefix end
    for name, member in pairs(family) do
      if type(member) == "function" and member == subject then return prefix .. name end
    end
  end
  return class_prefix(subject)
end

local function describe_topic(name)
  local topic = topics[name]
  local parts = { ("%s(%s)"):format(name, topic.parameters), table.concat(topic.text, "\n") }
  if #topic.notes > 0 then table.insert(parts, 2, table.concat(topic.notes, "\n")) end
  parts[#parts + 1] = footnotes[name:match "^.*[.:]"]
  return table.concat(parts, "\n\n")
end

local function describe_family(prefix)
  local lines = {}
  for name, topic in pairs(topics) do
    if name:match "^.*[.:]" == prefix then lines[#lines + 1] = ("%s(%s)"):format(name, topic.parameters) end
  end
  table.sort(lines)
  return #lines > 0 and table.concat(lines, "\n") or nil
end

local INTRODUCTION = [==[
Type Lua. An expression prints its value, which is then _. Tab completes a name, and
Ctrl-C stops a loop.

    x = kpl.view("x", "double", 10)
    kpl.parallel_for(10, { x = x }, [[ x(i) = i * i; ]])
    (x * x):sum()
    kpl.plot(x / _)

help(kpl), help(kpl.algo), help(kpl.io) and help(kpl.tools) list functions, and help(x) lists
an object's methods. help(kpl.view) or help(x.sub) explains one, and
help "kpl_atomic_add" explains a built-in of kernels.]==]

---@param describe_built_in function from built_ins.lua
return function(describe_built_in)
  return function(subject)
    local name = subject ~= nil and name_of(subject)
    local text = subject == nil and INTRODUCTION or topics[name] and describe_topic(name) or describe_family(name)
      or type(subject) == "string" and describe_built_in(subject)
    io.stdout:write(text or ("There is no help for %s. Try help()."):format(private.describe(subject)), "\n")
  end
end
