local DAY_START, DAY_END = 540, 1020

local function first_gap(busy, minutes)
  table.sort(busy, function(a, b) return a[1] < b[1] end)
  local t = DAY_START
  for _, slot in ipairs(busy) do
    if t + minutes > DAY_END or t + minutes <= slot[1] then break end
    t = math.max(t, slot[2])
  end
  if t + minutes <= DAY_END then return t end
end

local calendars = {}
local function add(who, from, to)
  calendars[who] = calendars[who] or {}
  table.insert(calendars[who], {from, to})
end
for _, e in ipairs(data.events) do add(e.who, e.start, e["end"]) end

local booked, refused = {}, 0
for _, r in ipairs(data.requests) do
  local busy = {}
  for _, who in ipairs(r.people) do
    for _, slot in ipairs(calendars[who] or {}) do busy[#busy + 1] = slot end
  end
  local t = first_gap(busy, r.minutes)
  if t then
    for _, who in ipairs(r.people) do add(who, t, t + r.minutes) end
    booked[#booked + 1] = string.format("%d at %02d:%02d", r.id, math.floor(t / 60), t % 60)
  else
    refused = refused + 1
  end
end
return {booked = #booked, refused = refused, last = {booked[#booked - 2], booked[#booked - 1], booked[#booked]}}
