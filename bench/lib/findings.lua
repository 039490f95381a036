-- The record of a run. `outcomes[name]` has kpl's result, the peers' results and the failures of one row.

local findings = {}

function findings.new(rows)
  local found = { about = {}, outcomes = {} }
  for _, row in ipairs(rows) do found.outcomes[row.name] = { peers = {}, failures = {} } end
  return found
end

function findings.add_about(found, text)
  for _, known in ipairs(found.about) do
    if known == text then return end
  end
  table.insert(found.about, text)
end

function findings.add_failure(found, row, message) table.insert(found.outcomes[row.name].failures, message) end

--- Peers are listed in the order of their programs, whichever ends first.
local function peer_named(outcome, name, place)
  -- What follows a comma is a choice of the peer's tuning, which may differ between rounds.
  for _, peer in ipairs(outcome.peers) do
    if peer.name:match "^[^,]*" == name:match "^[^,]*" then return peer end
  end
  local at = #outcome.peers + 1
  while at > 1 and outcome.peers[at - 1].place > place do at = at - 1 end
  table.insert(outcome.peers, at, { name = name, place = place })
  return outcome.peers[at]
end

--- A result's `seconds` are the geometric mean of its rounds, so that a round that is slow for all moves no ratio.
function findings.add_result(found, row, place, name, seconds, check)
  local outcome = found.outcomes[row.name]
  if name == "kpl" then outcome.kpl = outcome.kpl or {} end
  local result = name == "kpl" and outcome.kpl or peer_named(outcome, name, place)
  result.rounds = (result.rounds or 0) + 1
  result.logs = (result.logs or 0) + math.log(seconds)
  result.seconds, result.check = math.exp(result.logs / result.rounds), check
end

--- Every program on one space must get the same answer. kpl's stands for them all.
---@return boolean passed Whether the row is free of failures
function findings.compare_answers(found, row)
  local outcome = found.outcomes[row.name]
  for _, peer in ipairs(outcome.kpl and outcome.peers or {}) do
    local ours = outcome.kpl.check
    local agree = not peer.check or math.abs(peer.check - ours) <= (row.tolerance or 0) * math.abs(ours)
    if not agree then
      local message = ("kpl's check value is %.17g, but %s has %.17g"):format(ours, peer.name, peer.check)
      findings.add_failure(found, row, message)
    end
  end
  return #outcome.failures == 0
end

return findings
