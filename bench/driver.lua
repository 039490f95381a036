-- The benchmark's main program, started by bench/run: builds the peers, runs kpl and each peer in turn, compares their
-- answers and prints the table.

local build = require "lib.build"
local options = require "lib.options"
local programs = require "lib.programs"
local report = require "lib.report"

--- The groups of rows that one process runs. A CPU's speed drifts, so there the programs take turns on every row. A GPU
--- is steady but slow to open, so there each program starts once.
local function turns(settings)
  local groups = {}
  for _, row in ipairs(settings.rows) do
    local last = groups[#groups]
    local shares = settings.space == "cuda" and last and last[1].command == row.command
    if shares then last[#last + 1] = row else groups[#groups + 1] = { row } end
  end
  return groups
end

--- Every program on one space must get the same answer. `outcome.kpl` stands for them all.
local function compare_answers(row, outcome)
  if not outcome.kpl then return end
  local ours = outcome.kpl.check
  for _, peer in ipairs(outcome.peers) do
    local agree = not peer.check or math.abs(peer.check - ours) <= (row.tolerance or 0) * math.abs(ours)
    if not agree then
      local message = ("kpl's check value is %.17g, but %s has %.17g"):format(ours, peer.name, peer.check)
      table.insert(outcome.failures, message)
    end
  end
end

local function main()
  local settings = options.parse(arg)
  settings.bench = arg[0]:match "^(.*)/" or "."
  settings.build = assert(os.getenv "KPL_BUILD", "start the benchmark with bench/run")
  if not settings.no_build and not build.peers(settings) then return 1 end

  local findings = programs.new_findings(settings.rows)
  local contenders = programs.find(settings)
  if #contenders == 1 then
    io.stderr:write(("bench/run: found no peer for %s, so kpl runs alone\n"):format(settings.space))
  end
  for _, rows in ipairs(turns(settings)) do
    for _ = 1, settings.rounds do
      for _, program in ipairs(rows[1].command and programs.find(settings, rows[1]) or contenders) do
        programs.run(program, rows, settings, findings)
      end
    end
  end

  local status = 0
  for _, row in ipairs(settings.rows) do
    compare_answers(row, findings.outcomes[row.name])
    if #findings.outcomes[row.name].failures > 0 then status = 1 end
  end
  io.write(report.render(settings, findings))
  return status
end

os.exit(main())
