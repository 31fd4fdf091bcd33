local teams, rows = {}, {}

local function add_result(team, scored, conceded)
  local row = teams[team]
  if not row then
    row = {team = team, points = 0, scored = 0, conceded = 0, form = {}}
    teams[team] = row
    rows[#rows + 1] = row
  end
  local letter, points = "L", 0
  if scored > conceded then letter, points = "W", 3 elseif scored == conceded then letter, points = "D", 1 end
  row.points = row.points + points
  row.scored = row.scored + scored
  row.conceded = row.conceded + conceded
  table.insert(row.form, letter)
end

for _, match in ipairs(data.matches) do
  local h, a = match.score:match("(%d+)-(%d+)")
  h, a = tonumber(h), tonumber(a)
  add_result(match.home, h, a)
  add_result(match.away, a, h)
end

local streak = 0
for _, row in ipairs(rows) do
  row.diff = row.scored - row.conceded
  local run = 0
  for _, letter in ipairs(row.form) do
    run = letter == "W" and run + 1 or 0
    if run > streak then streak = run end
  end
end
table.sort(rows, function(a, b)
  if a.points ~= b.points then return a.points > b.points end
  if a.diff ~= b.diff then return a.diff > b.diff end
  return a.team < b.team
end)
local top = {}
for i = 1, 3 do
  local row = rows[i]
  top[i] = i .. ". " .. row.team .. " " .. row.points .. " " .. table.concat(row.form, "", #row.form - 4)
end
return {top = top, streak = streak}
