-- Runs what the command line asked for: the -e chunks, the script, and the REPL.

local private = ...
local kpl = private.kpl
local load, loadfile, traceback, unpack = loadstring or load, loadfile, debug.traceback, table.unpack or unpack

--- The message, and the frames that are the user's.
local function explain(problem)
  local metatable = getmetatable(problem)
  local printable = type(problem) == "string" or type(problem) == "number"
    or type(metatable) == "table" and metatable.__tostring
  local message = printable and tostring(problem) or ("the error is a %s value"):format(type(problem))
  local frames = traceback("", 2):gsub("\n\t%[C%][^\n]*\n\tkpl:lua/command/.*", ""):gsub("\n\tkpl:[^\n]*", "")
  return message .. frames
end

local function fail(message)
  io.stdout:flush()
  if private.on_failure then private.on_failure(message) else io.stderr:write("kpl: ", message, "\n") end
  return false
end

-- The profile is written when the engine ends, which a plain os.exit would skip.
local function finalize_on_exit(stop)
  local exit = os.exit
  rawset(os, "exit", function(status, close)
    if status ~= nil and type(status) ~= "boolean" and not tonumber(status) then
      private.raise("os.exit: the status must be a number or a boolean, not " .. private.describe(status))
    end
    if not close and stop() and (status == nil or status == true or status == 0) then status = 1 end
    exit(status, close)
  end)
end

--- @param request table the chunks as a list, and what push_request in main.c adds
--- @return boolean succeeded
return function(request)
  finalize_on_exit(request.stop_for_exit)
  if request.interactive or #request > 0 then rawset(_G, "kpl", kpl) end

  local function run(argument_count, chunk, problem)
    if not chunk then return fail(problem) end
    local arguments = { unpack(arg, 1, argument_count) }
    local succeeded, message
    if request.interactive then
      succeeded, message = request.call_interruptibly(chunk, explain, unpack(arguments))
    else
      succeeded, message = xpcall(chunk, explain, unpack(arguments))
    end
    return succeeded or fail(message)
  end

  for _, code in ipairs(request) do
    if not run(0, load(code, "=(command line)")) then return false end
  end
  if request.script and not run(request.argument_count, loadfile(request.script ~= "-" and request.script or nil)) then
    return false
  end
  if request.interactive then request.load_file "lua/command/repl.lua"(request, explain) end
  return true
end
