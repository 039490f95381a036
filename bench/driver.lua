-- The benchmark's main program, started by bench/run: builds the peers, runs kpl and each peer in turn, compares their
-- answers and prints the table.

local build = require "lib.build"
local findings = require "lib.findings"
local options = require "lib.options"
local programs = require "lib.programs"
local report = require "lib.report"

--- The rows, in runs that share a command.
local function groups_of(rows)
  local groups = {}
  for _, row in ipairs(rows) do
    local last, command = groups[#groups], row.command or "kpl"
    if not last or last.command ~= command then groups[#groups + 1] = { command = command } end
    table.insert(groups[#groups], row)
  end
  return groups
end

local function main()
  local settings = options.parse(arg)
  settings.bench = arg[0]:match "^(.*)/" or "."
  settings.build = assert(os.getenv "KPL_BUILD", "start the benchmark with bench/run")
  if not settings.no_build and not build.peers(settings) then return 1 end

  local found = findings.new(settings.rows)
  for _, rows in ipairs(groups_of(settings.rows)) do
    local contenders = programs.find(settings, rows.command)
    if rows.command == "kpl" and #contenders == 1 and next(settings.against) then
      io.stderr:write(("bench/run: found no peer for %s, so kpl runs alone\n"):format(settings.space))
    end
    for _ = 1, settings.rounds do programs.run(contenders, rows, settings, found) end
  end

  local status = 0
  for _, row in ipairs(settings.rows) do
    if not findings.compare_answers(found, row) then status = 1 end
  end
  io.write(report.render(settings, found))
  return status
end

os.exit(main())
