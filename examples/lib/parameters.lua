-- Reads a parameter file, which has one `name = value` to a line. A `#` starts a comment, and a value may be several
-- numbers, parted by blanks or commas.
--
-- An application lists its parameters, each as a table of:
--   [1]                the name
--   count              how many numbers the value has. With this the value is a list, and without it one number
--   text               it is a word or a path, and not a number; `choices` may list the only ones allowed
--   whole              the numbers must be whole
--   least, above, most limits for each number
--   default            the value if the file has none. Without it, the file must give one
--   repeats            it may be given any number of times, and the result is a list of the values
--   check              a function of the value and of all the parameters, which returns what is wrong, or nil

local parameters = {}

local function refuse(place, format, ...) error(place .. ": " .. format:format(...), 0) end

local function trimmed(text) return text:match "^%s*(.-)%s*$" end

local function read_number(place, rule, word)
  local name, number = rule[1], tonumber((word:gsub("^([-+%d.]+)[dD]", "%1e"))) -- Fortran writes 1d-3
  if not number or number - number ~= 0 then refuse(place, "%s must be a number, not '%s'", name, word) end
  if rule.whole and (number % 1 ~= 0 or math.abs(number) > 2 ^ 53) then
    refuse(place, "%s must be a whole number, not %s", name, word)
  end
  if rule.least and number < rule.least then refuse(place, "%s must be at least %s, not %s", name, rule.least, word) end
  if rule.above and number <= rule.above then refuse(place, "%s must be above %s, not %s", name, rule.above, word) end
  if rule.most and number > rule.most then refuse(place, "%s must be at most %s, not %s", name, rule.most, word) end
  return rule.whole and math.floor(number) or number + 0.0
end

local function read_text(place, rule, value)
  local text = value:match '^"(.*)"$' or value:match "^'(.*)'$" or value
  if text == "" then refuse(place, "%s has no value", rule[1]) end
  for _, choice in ipairs(rule.choices or { text }) do
    if text == choice then return text end
  end
  refuse(place, "%s must be one of %s, not '%s'", rule[1], table.concat(rule.choices, ", "), text)
end

local function read_value(place, rule, value)
  if rule.text then return read_text(place, rule, value) end
  local words, numbers, wanted = {}, {}, rule.count or 1
  for word in value:gmatch "[^%s,]+" do words[#words + 1] = word end
  if #words ~= wanted then
    refuse(place, "%s takes %s, not '%s'", rule[1], wanted == 1 and "one number" or wanted .. " numbers", value)
  end
  for n, word in ipairs(words) do numbers[n] = read_number(place, rule, word) end
  return rule.count and numbers or numbers[1]
end

local function rule_for(place, rules, name)
  local names = {}
  for n, rule in ipairs(rules) do
    if rule[1] == name:lower() then return rule end
    names[n] = rule[1]
  end
  refuse(place, "there is no parameter '%s'; the parameters are %s", name, table.concat(names, ", "))
end

--- Adds what a line gives to `given`, which has a list of {place =, value =} for each name.
local function read_line(place, rules, line, given)
  line = trimmed(line:match "^[^#]*")
  if line == "" then return end
  local name, value = line:match "^(.-)%s*=%s*(.*)$"
  if not name then refuse(place, "expected 'name = value', not '%s'", line) end
  local rule = rule_for(place, rules, name)
  local entries = given[rule[1]] or {}
  if entries[1] and not rule.repeats then refuse(place, "%s was already given, at %s", name, entries[1].place) end
  entries[#entries + 1] = { place = place, value = read_value(place, rule, value) }
  given[rule[1]] = entries
end

local function lines_of(path)
  local file, failure = io.open(path, "rb")
  if not file then error("cannot open " .. failure, 0) end
  local text, why = file:read "*a"
  file:close()
  if not text then refuse(path, "%s", why) end
  if text:find "%z" then refuse(path, "this is not UTF-8 text; save it as UTF-8") end
  text = text:gsub("^\239\187\191", ""):gsub("\r\n?", "\n"):gsub("\194\160", " ") -- the last is a no-break space
  return (text .. "\n"):gmatch "(.-)\n"
end

--- Reads the file that a command line names first. The words after that, each `name=value`, replace the file's.
---@param words string[] the script's `arg`
---@param rules table[] the application's parameters
---@return table # their values, by name
function parameters.read(words, rules)
  local path = words[1] or error(("usage: kpl %s PARAMETER_FILE [name=value ...]"):format(words[0]), 0)
  local in_file, on_line, values, number = {}, {}, {}, 0
  for line in lines_of(path) do
    number = number + 1
    read_line(path .. ":" .. number, rules, line, in_file)
  end
  for n = 2, #words do read_line("argument " .. n, rules, words[n], on_line) end

  local function entries_of(rule) return on_line[rule[1]] or in_file[rule[1]] or {} end
  for _, rule in ipairs(rules) do
    local list = {}
    for n, entry in ipairs(entries_of(rule)) do list[n] = entry.value end
    values[rule[1]] = rule.repeats and list or list[1] or rule.default or refuse(path, "%s is missing", rule[1])
  end
  for _, rule in ipairs(rules) do
    for _, entry in ipairs(rule.check and entries_of(rule) or {}) do
      local wrong = rule.check(entry.value, values)
      if wrong then refuse(entry.place, "%s", wrong) end
    end
  end
  return values
end

return parameters
