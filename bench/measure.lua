-- kpl's side of the benchmark. It runs in a process of its own, with the same arguments and output as a peer (see
-- lib/programs.lua).

local kpl = require "kpl"
local rows = require "lib.rows"
local timing = require "lib.timing"

local function say(...)
  io.write(table.concat({ ... }, "\t"), "\n")
  io.flush()
end

timing.await_turn = function()
  say "wait"
  local _ = io.read()
end

local size = rows.complete_sizes {
  n = tonumber(arg[1]), keys = tonumber(arg[2]), cube = tonumber(arg[3]), bodies = tonumber(arg[4]),
}
timing.sampling_seconds = tonumber(arg[5])

local jit = rawget(_G, "jit")
say("about", ("kpl %s on %s"):format(kpl.version, jit and jit.version or _VERSION))
for index = 6, #arg do
  say("begin", arg[index])
  timing.await_turn()
  local ran, seconds, check, peer = pcall(rows.named[arg[index]].run, size)
  if ran then
    say("result", "kpl", ("%.9g"):format(seconds), ("%.17g"):format(check))
    if peer then say("result", peer.name, ("%.9g"):format(peer.seconds)) end
  else
    say("error", (tostring(seconds):gsub("%s+", " ")))
  end
  collectgarbage() -- Frees this row's views before the next row makes its own.
end
say "done"
