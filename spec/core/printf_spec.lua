-- What a kernel prints comes out between the script's own lines, with no fence.
-- CI: cuda

local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

describe("a kernel's printf", function()
  it("keeps its place in a pipe, from a launch, a reduction's library, a graph and the script's last line", function()
    local script = files.write(files.temporary() .. "/script.lua", [[
      local kpl = require "kpl"
      local function say(n) kpl.parallel_for(1, { n = n }, 'printf("kernel %g\\n", n);') end
      local use = { kpl.library 'int noisy(int n) { printf("%s %d\\n", "library", n); return n; }' }
      io.write "start\n"
      say(1)
      io.write "unfinished line, "
      say(2)
      io.write(("sum %g\n"):format(kpl.parallel_reduce(1, {}, "acc += noisy(3);", { use = use })))
      local graph = kpl.graph(function() say(4); say(5) end)
      io.write "recorded\n"
      graph:launch()
      io.write "replayed\n"
      graph:launch(2)
      print "end"
      say(6)
    ]])
    local piped = shell.run { "sh", "-c", '"$@" | cat', "sh", shell.command, "--space", kpl.space():name(), script }
    assert.equal(table.concat({
      "start", "kernel 1", "unfinished line, kernel 2", "library 3", "sum 3", "recorded", "kernel 4", "kernel 5",
      "replayed", "kernel 4", "kernel 5", "kernel 4", "kernel 5", "end", "kernel 6", "",
    }, "\n"), shell.output(piped), piped.stderr)
  end)
end)
