-- Runs other programs, in the same way on Lua 5.4 and LuaJIT.

local shell = {}

--- Runs a command and waits for it.
---@param words (string|number)[] The program and its arguments, taken literally
---@return string output Standard output and standard error together
---@return integer status
function shell.run(words)
  local quoted = {}
  for index, word in ipairs(words) do quoted[index] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end
  -- LuaJIT does not report a pipe's exit status, so the shell prints it.
  local pipe = assert(io.popen(("exec 2>&1; %s; printf '\\n%%d' $?"):format(table.concat(quoted, " "))))
  local text = pipe:read "*a"
  pipe:close()
  local output, status = text:match "^(.*)\n(%d+)$"
  return output or text, tonumber(status) or 1
end

--- The contents of a file, or nil if it cannot be opened.
function shell.read(path)
  local file = io.open(path)
  if not file then return nil end
  local text = file:read "*a"
  file:close()
  return text
end

function shell.is_program(path) return select(2, shell.run { "test", "-x", path }) == 0 end

return shell
