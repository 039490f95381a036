-- Kokkos Tools plug-ins, seen through plugin.c, which prints its callbacks.
-- CI: cuda sanitizers
local support = require "spec.support"
local kpl = require "kpl"
local shell, files = support.shell, support.files
local plugin = files.build .. "/spec/tools/plugin.so"

local prelude = ([[
  local kpl = require "kpl"
  local tools, plugin = kpl.tools, %q
  local function add_one(x) kpl.parallel_for("add", 4, { x = x }, "x(i) += 1;") end
]]):format(plugin)

--- The lines that the plug-in prints between its start-up and its end.
local function calls(source, env, flags)
  env = env or { PLUGIN_FENCING = "none" }
  local output = shell.output(shell.script(prelude .. source, { env = env, flags = flags or { "--tools", plugin } }))
  return (assert(output:match "metadata kpl_version [^\n]*\n(.*)finalize\n$", output))
end

local function without_fences(text) return (text:gsub("[a-z]+_fence [^\n]*\n", "")) end
local function count(text, pattern) return select(2, text:gsub(pattern, "")) end

describe("a plug-in", function()
  it("starts in Kokkos's order, from the environment, with its arguments", function()
    local env = { KOKKOS_TOOLS_LIBS = plugin, KOKKOS_TOOLS_ARGS = " -a  2 " }
    assert.equal(table.concat({
      "init 0 20240906 0 null", "settings 1 1", "interface 1", "args [-a] [2] chain " .. plugin,
      "metadata kpl_version " .. kpl.version, "mark now", "metadata mesh fine", "finalize\n",
    }, "\n"), shell.output(shell.script(prelude .. [[tools.mark "now" tools.metadata("mesh", "fine")]], { env = env })))
  end)

  it("is the first of a list, and finds the rest in the environment", function()
    local result = shell.script(prelude .. "tools.mark 'now'", { flags = { "--tools", plugin .. ";next.so" } })
    assert.matches("chain " .. plugin .. ";next.so\n", shell.output(result), 1, true)
  end)

  it("gets its own ids back", function()
    local seen = without_fences(calls [[
      local x, section = kpl.view("x", "double", 4, { init = false }), tools.section "abc"
      section:start()
      add_one(x)
      kpl.parallel_scan("scan", 4, { x = x }, "acc += x(i);")
      kpl.parallel_reduce("sum", 4, { x = x }, "acc += x(i);")
      section:destroy()
    ]]):gsub("%a*allocate [^\n]*\n", "")
    assert.equal((([[
      create_section abc
      start_section 73
      begin_parallel_for 1001 ID add
      end_parallel_for 1001
      begin_parallel_scan 1002 ID scan
      end_parallel_scan 1002
      begin_parallel_reduce 1003 ID sum
      end_parallel_reduce 1003
      stop_section 73
      destroy_section 73
    ]]):gsub("  +", ""):gsub("ID", ("%d"):format(kpl.space():device_id()))), seen)
  end)

  it("sees memory under Kokkos's names, and every allocation freed by the end", function()
    local names = ({
      cuda = { "Cuda", "CudaHostPinned", "CudaUVM" },
      hip = { "HIP", "HIPHostPinned", "HIPManaged" },
    })[kpl.space():name()] or { "Host", "Host", "Host" }
    local seen = calls [[
      kept = {}
      for _, kind in ipairs { "device", "pinned", "managed", "host" } do
        kept[kind] = kpl.view(kind, "double", 4, { space = kind, init = false })
      end
      kpl.deep_copy(kept.device, kept.host)
    ]]
    local block = {}
    for kind, name in pairs { device = names[1], pinned = names[2], managed = names[3], host = "Host" } do
      local address = assert(("\n" .. seen):match(("\nallocate %s %s 32 (%%w+)\n"):format(name, kind)), seen)
      assert.equal(1, count(seen, ("deallocate %s %s 32 %s\n"):format(name, kind, address)))
      block[kind] = ("%s %s %s"):format(name, kind, address)
    end
    assert.matches(("begin_copy %s %s 32\nend_copy\n"):format(block.device, block.host), without_fences(seen))
  end)

  it("gets a fence before each kernel and region callback, unless it declines", function()
    local source = [[
      local x = kpl.view("x", "double", 4, { init = false })
      tools.mark "from"
      tools.region("phase", function() add_one(x) end)
      tools.mark "to"
    ]]
    local function shape(env)
      local seen = calls(source, env):match "mark from\n(.*)mark to\n"
      seen = seen:gsub("begin_fence %d+ %d+ [^\n]*Kokkos Profile Tool Fence\nend_fence %d+\n", "|"):gsub("|+", "| ")
      return (seen:gsub("([%a_]+)[^\n]*\n", "%1 "))
    end
    assert.equal("| push | begin_parallel_for | end_parallel_for | pop ", shape {})
    assert.equal("push begin_parallel_for end_parallel_for pop ", shape { PLUGIN_FENCING = "none" })
    assert.equal("push begin_parallel_for begin_fence end_fence end_parallel_for pop ",
      shape { PLUGIN_FENCING = "own" })
  end)

  it("never sees an empty label, or a scope left open, even when the script fails", function()
    local result = shell.script(prelude .. [[
      tools.push_region ""
      tools.section("s"):start()
      error "stopped"
    ]], { flags = { "--tools", plugin } })
    assert.equal(1, result.status)
    assert.matches("push %(unnamed%)\ncreate_section s\nstart_section 71\nstop_section 71\ndestroy_section 71\npop\n"
      .. "finalize\n$", without_fences(result.stdout))
  end)

  it("is told what is open when it joins late, and that it closes when it leaves early", function()
    assert.equal("input size 1: 1 0 2\npush early\npush late\npop\npop\n", calls([[
      tools.declare_input_type("size", { type = "int64" })
      tools.push_region "early"
      kpl.configure { tools = plugin }
      tools.push_region "late"
      kpl.configure { tools = "" }
      tools.pop_region()
    ]], nil, {}))
  end)

  local tuning = [[
    local size = tools.declare_input_type("size", { type = "int64", category = "ratio" })
    local ids = {
      tools.declare_output_type("tile", { type = "int64", category = "ordinal", set = { 8, 16, 32 } }),
      tools.declare_output_type("rate", { type = "double", category = "interval", range = { 0, 1.5, 0.5 } }),
      tools.declare_output_type("mode", { type = "string", category = "categorical", set = { "a", "b" } }),
    }
    local context = tools.begin_context()
    context:set_inputs { [size] = 77 }
    local got = context:request { [ids[1] ] = 8, [ids[2] ] = 0, [ids[3] ] = "a" }
    tools.mark(table.concat({ got[ids[1] ], got[ids[2] ], got[ids[3] ] }, " "))
    context:close()
  ]]

  it("answers tuning requests", function()
    assert.equal(table.concat({
      "input size 1: 1 3 2", "output tile 2: 1 1 0", "output rate 3: 0 2 1", "output mode 4: 2 0 0",
      "begin_context 1", "request 1 1=77", "mark 32 1.5 b", "end_context 1\n",
    }, "\n"), without_fences(calls(tuning)))
  end)

  it("cannot answer outside the candidates", function()
    local result = shell.script(prelude .. tuning, { flags = { "--tools", plugin }, env = { PLUGIN_ANSWER = "9" } })
    assert.equal(1, result.status)
    assert.matches("answered 9 for 'tile'", result.stderr)
  end)

  it("that will not load is an error that names it", function()
    local text = files.write(files.temporary() .. "/text.so", ("not a library\n"):rep(20))
    support.raises(function() kpl.configure { tools = "/nowhere/tool.so" } end, "/nowhere/tool.so", "No such file")
    support.raises(function() kpl.configure { tools = text } end, text, "cannot load")
    support.raises(function() kpl.configure { tools = "libm.so.6" } end, "libm.so.6", "not a Kokkos Tools plug-in")
    local result = shell.script(prelude .. "kpl.fence()", { env = { KOKKOS_TOOLS_LIBS = "/nowhere/tool.so" } })
    assert.are_not.equal(0, result.status)
    assert.matches("/nowhere/tool.so", result.stderr, 1, true)
  end)
end)
