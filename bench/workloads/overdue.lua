local days_before_month = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334}

local function day_number(date)
  local y, m, d = date:match("(%d+)-(%d+)-(%d+)")
  y, m, d = tonumber(y), tonumber(m), tonumber(d)
  return 365 * y + math.floor((m > 2 and y or y - 1) / 4) + days_before_month[m] + d
end

local function bucket(late)
  if late <= 0 then return "current" elseif late <= 30 then return "1-30" elseif late <= 60 then return "31-60" end
  return "over 60"
end

local today = day_number(data.today)
local paid, known, aging, debts = {}, {}, {}, {}
for _, p in ipairs(data.payments) do
  local ref = p.ref:upper()
  paid[ref] = (paid[ref] or 0) + p.cents
end
for _, inv in ipairs(data.invoices) do
  known[inv.id] = true
  local owed = inv.cents - (paid[inv.id] or 0)
  if owed > 0 then
    local b = bucket(today - day_number(inv.issued) - inv.terms)
    aging[b] = (aging[b] or 0) + owed
    if b == "over 60" then debts[inv.customer] = (debts[inv.customer] or 0) + owed end
  end
end
local unmatched, customers = 0, {}
for ref in pairs(paid) do
  if not known[ref] then unmatched = unmatched + 1 end
end
for customer in pairs(debts) do customers[#customers + 1] = customer end
table.sort(customers, function(a, b)
  if debts[a] ~= debts[b] then return debts[a] > debts[b] end
  return a < b
end)
return {aging = aging, unmatched = unmatched, chase = {customers[1], customers[2], customers[3]}}
