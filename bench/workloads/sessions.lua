local funnel = {"product", "cart", "checkout"}

local by_user = {}
for _, click in ipairs(data.clicks) do
  by_user[click.user] = by_user[click.user] or {}
  table.insert(by_user[click.user], click)
end

local sessions = {}
for _, clicks in pairs(by_user) do
  table.sort(clicks, function(a, b) return a.at < b.at end)
  local current
  for _, click in ipairs(clicks) do
    if current and click.at - current[#current].at <= 1800 then
      current[#current + 1] = click
    else
      current = {click}
      sessions[#sessions + 1] = current
    end
  end
end

local bounces, longest, reached, moves = 0, 0, {0, 0, 0}, {}
for _, session in ipairs(sessions) do
  if #session == 1 then bounces = bounces + 1 end
  longest = math.max(longest, session[#session].at - session[1].at)
  local depth = 0
  for i, click in ipairs(session) do
    if click.page == funnel[depth + 1] then depth = depth + 1 end
    if i > 1 then
      local move = session[i - 1].page .. ">" .. click.page
      moves[move] = (moves[move] or 0) + 1
    end
  end
  for step = 1, depth do reached[step] = reached[step] + 1 end
end
local commonest = 0
for _, n in pairs(moves) do commonest = math.max(commonest, n) end
return {sessions = #sessions, bounces = bounces, longest = longest, funnel = reached, commonest = commonest}
