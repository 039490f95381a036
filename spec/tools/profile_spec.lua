-- The profiler's table and trace, and NVTX.
-- CI: cuda sanitizers
local support = require "spec.support"
local kpl = require "kpl"
local shell, files = support.shell, support.files

local prelude = [[
  local kpl = require "kpl"
  local tools, x = kpl.tools, kpl.view("x", "double", 4, { init = false })
  local function add_one(label, space)
    kpl.parallel_for(label, kpl.range(0, 4, { space = space }), { x = x }, "x(i) += 1;")
  end
  local function idle(seconds)
    local stop = kpl.time() + seconds
    while kpl.time() < stop do end
  end
]]

local seconds_in = { us = 1e-6, ms = 1e-3, s = 1 }

--- The table's rows by label, the whole report, and the folder that the script ran in.
local function profile(source, flag)
  local folder, rows = files.temporary(), {}
  local result = shell.script(prelude .. source, { flags = { flag or "--profile" }, cwd = folder })
  shell.output(result)
  local pattern = "\n +(%d+) +([%d.]+) (%a+) +([%d.]+) (%a+) +([%d.]+)%%  (%a+) +([^\n]*)"
  for calls, total, unit, mean, mean_unit, share, kind, rest in result.stderr:gmatch(pattern) do
    local label = (kind == "region" or kind == "section") and rest or rest:match "^%S+ +(.*)"
    rows[label] = { calls = tonumber(calls), kind = kind, share = tonumber(share) }
    rows[label].total, rows[label].mean = total * seconds_in[unit], mean * seconds_in[mean_unit]
  end
  return rows, result.stderr, folder
end

--- Runs Python on `events`, which its strict UTF-8 and JSON readers got from a trace.
local function query(path, expression)
  local program = "import json, sys; events = json.load(open(sys.argv[1], encoding='utf-8'))['traceEvents']; "
  return shell.output(shell.run { shell.python(), "-c", program .. "print(json.dumps(" .. expression .. "))", path })
end

local hostile = [[add_one 'say "hi"\n\\ \255\192 \27[0m é']]

describe("--profile", function()
  it("counts every call by kernel, copy, region and section, past the length of its ring", function()
    local rows, report = profile [[
      local section, host = tools.section "part", kpl.view("host", "double", 4, { space = "host", init = false })
      for _ = 1, 1100 do tools.region("loop", function() add_one "often" end) end
      section:start()
      kpl.parallel_reduce("once", 4, { x = x }, "acc += x(i);")
      section:stop()
      for _ = 1, 3 do kpl.deep_copy(host, x) end
    ]]
    local seen = {}
    for label, row in pairs(rows) do seen[label] = row.kind .. " " .. row.calls end
    assert.same({
      often = "for 1100", once = "reduce 1", ["host <- x"] = "copy 3", loop = "region 1100", part = "section 1",
    }, seen)
    assert.near(rows.often.total, 1100 * rows.often.mean, 1100e-8 + rows.often.total / 50)
    assert.near(100, rows.often.share + rows.once.share + rows["host <- x"].share, 0.2)
    local compiled, cached = report:match "compile time  [%d.]+ %a+ %((%d+) compiled, (%d+) from the cache%)"
    assert.equal(2, compiled + cached)
    assert.matches("bytes copied  96 bytes %(3 copies%)", report)
    assert.matches(kpl.space():is_gpu() and "32 bytes device, 32 bytes host" or "peak memory   64 bytes host", report)
  end)

  it("times a region, once if it is inside itself, and ends one that is left open", function()
    local rows, report = profile [[
      tools.region("again", function() tools.region("again", function() idle(0.05) end) end)
      tools.push_region "open"
      idle(0.02)
    ]]
    assert.is_true(rows.again.total >= 0.05 and rows.open.total >= 0.02, report)
    assert.is_true(rows.again.share + rows.open.share <= 100.1, report)
  end)

  it("causes no fences", function()
    local _, report = profile [[
      assert(#tools.record(function() for _ = 1, 9 do add_one "a" end end, { "fences" }) == 0)
    ]]
    assert.matches("9 [^\n]* a\n", report)
  end)

  it("samples short GPU launches without losing a call, unless there is a trace", function()
    local source = [[for _ = 1, 300 do add_one "short" kpl.fence() end]]
    local rows, report = profile(source)
    assert.equal(300, rows.short.calls)
    assert.equal(kpl.space():is_gpu(), report:find "\nsampled +%d+ short" ~= nil, report)
    assert.does_not.match("sampled", (select(2, profile(source, "--profile=trace.json"))))
  end)

  it("keeps a bounded number of labels, and loses no call", function()
    local rows = profile [[for n = 1, 10500 do tools.push_region("step " .. n) tools.pop_region() end]]
    assert.same({ 1, 500 }, { rows["step 10000"].calls, rows["(other labels)"].calls })
  end)

  it("shows any label as one line of text", function()
    assert.same({ [[say "hi"\n\ \xff\xc0 \x1b[0m é]] }, { (next((profile(hostile)))) })
  end)

  it("reports when it is turned off, or kpl is finalized", function()
    local _, report = profile [[
      add_one "first"
      kpl.configure { profile = false }
      add_one "unseen"
      kpl.configure { profile = true }
      add_one "second"
      kpl.finalize()
      io.stderr:write "after"
    ]]
    assert.matches("^kpl profile.* first\n.*kpl profile.* second\n.*after$", report)
    assert.does_not.match("unseen", report)
  end)
end)

describe("--profile=FILE", function()
  it("writes a trace in which each kernel lies inside its region", function()
    if not shell.python() then return pending "there is no Python to read the trace" end
    local _, _, folder = profile([[
      add_one "warm"
      for _ = 1, 3 do tools.region("phase", function() add_one "step" end) end
      kpl.fence()
      add_one("aside", kpl.space():new_instance())
      tools.mark "done"
    ]], "--profile=trace.json")
    assert.same({ "script.lua", "trace.json" }, files.list(folder))
    local path = folder .. "/trace.json"
    assert.equal("[true, true, true]\n", query(path, [=[[
      b['ts'] - 1000 <= k['ts'] and k['ts'] + k['dur'] <= e['ts'] + 0.01 for b, k, e in
      zip(*[[x for x in events if x['ph'] == ph and x['name'] in ('phase', 'step')] for ph in 'BXE'])]]=]))
    assert.equal(kpl.space():is_gpu() and "2\n" or "1\n",
      query(path, "len({e['tid'] for e in events if e.get('cat') == 'for'})"))
    assert.equal('["done"]\n', query(path, "[e['name'] for e in events if e.get('cat') == 'mark']"))
  end)

  it("keeps any label valid JSON, and puts the process id for %p", function()
    if not shell.python() then return pending "there is no Python to read the trace" end
    local _, _, folder = profile(hostile, "--profile=rank-%p.json")
    local path = folder .. "/" .. files.list(folder, "^rank%-%d+%.json$")[1]
    assert.equal([=[["say \"hi\"\n\\ \\xff\\xc0 \u001b[0m \u00e9"]]=] .. "\n",
      query(path, "[e['name'] for e in events if e.get('cat') == 'for']"))
  end)

  it("refuses at once a file that it cannot write, and says so if the disk fills", function()
    support.raises(function() kpl.configure { profile = "/nowhere/t.json" } end, "/nowhere/t.json", "No such file")
    local rows, report = profile([[add_one "kept"]], "--profile=/dev/full")
    assert.equal(1, rows.kept.calls)
    assert.matches("cannot write the trace '/dev/full': No space left", report)
  end)
end)

describe("NVTX", function()
  local function ranges(flags, injected)
    local path = files.build .. "/spec/tools:" .. (os.getenv "LD_LIBRARY_PATH" or "")
    local env = { LD_LIBRARY_PATH = path:gsub(":$", ""), NVTX_INJECTION64_PATH = injected or false }
    local source = prelude .. [[tools.region("phase", function() add_one "step" tools.mark "done" end)]]
    return shell.output(shell.script(source, { flags = flags, env = env }))
  end

  it("gets the labels under --profile or Nsight, and not otherwise", function()
    local expected = "push phase\npush step\npop\nmark done\npop\n"
    assert.same({ expected, expected, "" }, { ranges { "--profile" }, ranges({}, "nsight.so"), ranges {} })
  end)
end)
