-- Sums up a view in a small grid of bins, where the view lives, so that a huge one never comes to Lua.

local private = ...
local kpl = private.kpl
local instances = private.import "whole/instances"

local FACTS = { "least", "most", "mean", "finite", "nan", "above", "below" }

local BODY = [[
const int64_t rows = kpl_extent(bins, 0), columns = kpl_extent(bins, 1);
const int64_t r = league_rank / columns, c = league_rank % columns;
const int64_t top = r * kpl_extent(v, 0) / rows, bottom = (r + 1) * kpl_extent(v, 0) / rows;
const int64_t left = c * kpl_extent(v, 1) / columns, right = (c + 1) * kpl_extent(v, 1) / columns;
const double size = (double)(bottom - top) * (right - left), share = 1 / size;
double least = INFINITY, most = -INFINITY, shares = 0, nans = 0, above = 0, below = 0;
for (int64_t i = top; i < bottom; i++)
  KPL_TEAM_FOR(j, left, right) {
    const double x = v(i, j);
    if (isfinite(x)) {
      least = x < least ? x : least;
      most = x > most ? x : most;
      shares += x * share; // a plain sum could overflow
    } else {
      nans += x != x, above += x > 0, below += x < 0;
    }
  }
double facts[7] = {kpl_team_min(least), kpl_team_max(most), kpl_team_sum(shares), 0,
                   kpl_team_sum(nans), kpl_team_sum(above), kpl_team_sum(below)};
facts[3] = size - facts[4] - facts[5] - facts[6];
facts[2] = kpl_min(kpl_max(facts[2] * (size / facts[3]), facts[0]), facts[1]);
KPL_SINGLE {
  for (int n = 0; n < 7; n++) bins(r, c, n) = facts[n];
}
]]

--- The first three are of its finite elements. The others count those, its NaNs, and its infinities of each sign.
---@class Bin
---@field least number
---@field most number
---@field mean number
---@field finite number
---@field nan number
---@field above number
---@field below number

---@param view any of rank 2, numbered from 0, with at least so many rows and columns
---@return Bin[][] grid
---@return Bin whole but for its mean
return function(view, rows, columns)
  local space = private.space_for { view }
  local bins = kpl.view("double", { rows, columns, #FACTS }, { space = space, init = false })
  instances.settle { view }
  kpl.parallel_for(kpl.team(rows * columns, kpl.AUTO, { space = space }), { v = view, bins = bins }, BODY)
  local grid = bins:to_table()
  local whole = { least = math.huge, most = -math.huge, finite = 0, nan = 0, above = 0, below = 0 }
  for _, row in ipairs(grid) do
    for _, bin in ipairs(row) do
      for n, name in ipairs(FACTS) do bin[name] = bin[n] end
      whole.least, whole.most = math.min(whole.least, bin.least), math.max(whole.most, bin.most)
      for n = 4, #FACTS do whole[FACTS[n]] = whole[FACTS[n]] + bin[n] end
    end
  end
  return grid, whole
end
