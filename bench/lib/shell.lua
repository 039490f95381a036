-- Runs other programs, in the same way on Lua 5.4 and LuaJIT.

local kpl = require "kpl"

local shell = {}

local function quote(words)
  local quoted = {}
  for index, word in ipairs(words) do quoted[index] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end
  return table.concat(quoted, " ")
end

-- LuaJIT does not report a pipe's exit status, so the shell prints it.
local function open(command) return assert(io.popen(("exec 2>&1; %s; printf '\\nstatus %%d' $?"):format(command))) end

--- Runs a command and waits for it.
---@param words (string|number)[] The program and its arguments, taken literally
---@return string output Standard output and standard error together
---@return integer status
function shell.run(words)
  local pipe = open(quote(words))
  local text = pipe:read "*a"
  pipe:close()
  local output, status = text:match "^(.*)\nstatus (%d+)$"
  return output or text, tonumber(status) or 1
end

--- Starts a command, to talk with. `write` sends it a line. `read` gives the next line of its output and errors; or
--- nil once it has ended, and `status` is then set.
---@param words (string|number)[]
function shell.start(words)
  local path = os.tmpname()
  os.remove(path)
  assert(select(2, shell.run { "mkfifo", path }) == 0, "cannot make a named pipe")
  local output = open(("%s <%s"):format(quote(words), quote { path }))
  -- With a reading end of our own, a command's death cannot raise SIGPIPE here.
  local input = assert(io.open(path, "w"))
  local reading_end = assert(io.open(path))
  os.remove(path)
  local process = {}
  function process.write(line) assert(input:write(line, "\n")):flush() end
  function process.read()
    local line = output:read()
    local status = line and line:match "^status (%d+)$"
    if line and not status then return line end
    process.status = tonumber(status) or 1
    for _, file in ipairs { input, reading_end, output } do file:close() end
    return nil
  end
  return process
end

--- Lua has no way to sleep, so this spins.
function shell.sleep(seconds)
  local stop = kpl.time() + seconds
  repeat until kpl.time() >= stop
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
