-- Lays out a run's findings as Markdown: the machine, the table, the means, and the failures.

local rows = require "lib.rows"
local shell = require "lib.shell"

local report = {}

local function duration(seconds)
  local value, unit = seconds * 1e6, "µs"
  if seconds >= 1e-4 then value, unit = seconds * 1e3, "ms" end
  local decimals = value < 1 and 3 or value < 10 and 2 or value < 100 and 1 or 0
  return ("%." .. decimals .. "f %s"):format(value, unit)
end

--- Bytes a second in the fastest copy of any program, counting reads and writes. nil if the copy row did not run.
local function copy_bandwidth(settings, findings)
  local outcome = findings.outcomes.copy
  if not outcome then return nil end
  local best = outcome.kpl and outcome.kpl.seconds or math.huge
  for _, peer in ipairs(outcome.peers) do best = math.min(best, peer.seconds) end
  return best < math.huge and rows.named.copy.bytes(settings.sizes) / best or nil
end

local function heading(settings, findings, bandwidth)
  local cpu = (shell.read "/proc/cpuinfo" or ""):match "model name%s*: ([^\n]*)" or "unknown"
  local sizes = settings.sizes
  local lines = {
    ("- Space: %s. CPU: %s; threads: %d, OMP_PROC_BIND=%s"):format(settings.space, cpu, settings.threads,
      settings.proc_bind),
  }
  for _, text in ipairs(findings.about) do lines[#lines + 1] = "- " .. text end
  lines[#lines + 1] = ("- Sizes: %d items, %d³ cells, %d keys, %d bodies"):format(sizes.n, sizes.cube, sizes.keys,
    sizes.bodies)
  if bandwidth then lines[#lines + 1] = ("- Copy bandwidth: %.1f GB/s"):format(bandwidth / 1e9) end
  return table.concat(lines, "\n")
end

local function kpl_cells(row, outcome, sizes, bandwidth)
  local name = #outcome.failures > 0 and row.name .. " (failed)" or row.name
  if not outcome.kpl then return { name, "", "", "" } end
  local rate = row.bytes and row.bytes(sizes) / outcome.kpl.seconds
  return {
    name,
    duration(outcome.kpl.seconds),
    rate and (rate < 1e11 and "%.1f" or "%.0f"):format(rate / 1e9) or "",
    rate and bandwidth and ("%.0f%%"):format(100 * rate / bandwidth) or "",
  }
end

local function peer_cells(peer, ours)
  if not peer then return { "", "", "" } end
  return { peer.name, duration(peer.seconds), ours and ("%.2f"):format(peer.seconds / ours.seconds) or "" }
end

--- One line for each peer of each row; kpl's figures are on the first.
local function results(settings, findings, bandwidth)
  local lines = { "| Row | kpl | GB/s | Of copy | Peer | Peer time | Peer / kpl |", "|---|--:|--:|--:|---|--:|--:|" }
  for _, row in ipairs(settings.rows) do
    local outcome = findings.outcomes[row.name]
    for index = 1, math.max(1, #outcome.peers) do
      local left = index == 1 and kpl_cells(row, outcome, settings.sizes, bandwidth) or { "", "", "", "" }
      local right = peer_cells(outcome.peers[index], outcome.kpl)
      lines[#lines + 1] = ("| %s | %s |"):format(table.concat(left, " | "), table.concat(right, " | "))
    end
  end
  return table.concat(lines, "\n")
end

--- The time of a row's fastest peer: among the strict ones if that is asked for and there are any, or else the others.
local function peer_to_beat(outcome, strict)
  local best = {}
  for _, peer in ipairs(outcome.peers) do
    local is_strict = peer.name:find "^strict " ~= nil
    best[is_strict] = math.min(best[is_strict] or math.huge, peer.seconds)
  end
  if best[true] and strict then return best[true], true end
  return best[false], false
end

--- A line with the geometric mean and the lowest of a group's ratios; nil if no row has a peer of the kind asked for.
local function summary(group, findings, strict)
  local count, logs, lowest, any = 0, 0, { ratio = math.huge }, false
  for _, row in ipairs(rows.sets[group.name]) do
    local outcome = findings.outcomes[row.name]
    local seconds, is_strict
    if outcome and outcome.kpl and #outcome.failures == 0 then seconds, is_strict = peer_to_beat(outcome, strict) end
    if seconds then
      local ratio = seconds / outcome.kpl.seconds
      count, logs, any = count + 1, logs + math.log(ratio), any or is_strict == strict
      if ratio < lowest.ratio then lowest = { ratio = ratio, name = row.name } end
    end
  end
  if not any then return nil end
  return ("- %d of the %d rows in %s, against %s: geometric mean %.2f; lowest %.2f, in %s"):format(count,
    #rows.sets[group.name], group.name, strict and "the strict peer where there is one" or "the fastest peer",
    math.exp(logs / count), lowest.ratio, lowest.name)
end

local function summaries(findings)
  local lines = {}
  for _, group in ipairs(rows.groups) do
    if group.has_mean then
      lines[#lines + 1] = summary(group, findings, false)
      lines[#lines + 1] = summary(group, findings, true)
    end
  end
  return #lines > 0 and table.concat(lines, "\n") or nil
end

local function failures(settings, findings)
  local lines = {}
  for _, row in ipairs(settings.rows) do
    for _, message in ipairs(findings.outcomes[row.name].failures) do
      lines[#lines + 1] = ("- %s failed. %s"):format(row.name, message)
    end
  end
  return #lines > 0 and table.concat(lines, "\n") or nil
end

---@return string markdown
function report.render(settings, findings)
  local bandwidth = copy_bandwidth(settings, findings)
  local parts = { heading(settings, findings, bandwidth), results(settings, findings, bandwidth) }
  parts[#parts + 1] = summaries(findings)
  parts[#parts + 1] = failures(settings, findings)
  return table.concat(parts, "\n\n") .. "\n"
end

return report
