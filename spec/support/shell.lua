-- Runs other programs, the kpl command above all, and waits for them.
--
--   shell.run({ "cc", "--version" } [, options])        words are taken literally
--   shell.kpl({ "--threads", 2, "a.lua" } [, options])  the command for this interpreter, which is shell.command
--   shell.script("print(1)" [, options])                saved as script.lua and run; options.flags come first, and
--                                                       options.args follow; it runs in its own temporary folder
--   shell.output(result)                                fails the spec unless the status is 0; returns stdout
--   shell.python()                                      a Python that has NumPy, or nil
--
-- Options: env = { NAME = "value" or false to unset }, cwd, stdin (text), timeout (seconds, by default 300).
-- A result is { status, stdout, stderr }. The status is 124 after a time-out, and 128 + n after signal n.

local assert = require "luassert"
local files = require "spec.support.files"

local shell = { command = files.build .. (jit and "/kpl-luajit" or "/kpl") }

function shell.quote(word) return "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end

local function joined(...)
  local words = {}
  for _, list in ipairs { ... } do
    for _, word in ipairs(list) do words[#words + 1] = word end
  end
  return words
end

local streams

function shell.run(words, options)
  options = options or {}
  streams = streams or files.temporary()
  local unset, set = {}, {}
  for name, value in pairs(options.env or {}) do
    if value then set[#set + 1] = name .. "=" .. value else unset[#unset + 1] = "--unset=" .. name end
  end
  local line = joined({ "timeout", "--kill-after=5", options.timeout or 300, "env" }, unset, set, words)
  for position, word in ipairs(line) do line[position] = shell.quote(word) end
  files.write(streams .. "/in", options.stdin or "")

  -- LuaJIT does not report a pipe's exit status, so the shell prints it.
  local folder = shell.quote(streams)
  local pipe = assert(io.popen(("exec 2>%s/err; cd %s && %s <%s/in >%s/out; echo $?"):format(
    folder, shell.quote(options.cwd or "."), table.concat(line, " "), folder, folder)))
  local status = tonumber(pipe:read "*a")
  pipe:close()
  return { status = status, stdout = files.read(streams .. "/out"), stderr = files.read(streams .. "/err") }
end

function shell.kpl(words, options) return shell.run(joined({ shell.command }, words), options) end

function shell.script(source, options)
  options = options or {}
  local folder = options.cwd or files.temporary()
  files.write(folder .. "/script.lua", source)
  local words = joined(options.flags or {}, { "script.lua" }, options.args or {})
  return shell.kpl(words, setmetatable({ cwd = folder }, { __index = options }))
end

function shell.output(result)
  assert.message(("the program failed:\n%s%s"):format(result.stdout, result.stderr)).equal(0, result.status)
  return result.stdout
end

local python

function shell.python()
  for _, candidate in ipairs { "python3", "/usr/bin/python3" } do
    python = python or shell.run({ candidate, "-c", "import numpy" }).status == 0 and candidate or nil
  end
  return python
end

return shell
