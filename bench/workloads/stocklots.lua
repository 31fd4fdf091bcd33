local function take_oldest(lots, wanted)
  local cost = 0
  while wanted > 0 and #lots > 0 do
    local lot = lots[1]
    if lot.qty <= wanted then
      cost = cost + lot.qty * lot.price
      wanted = wanted - lot.qty
      table.remove(lots, 1)
    else
      cost = cost + wanted * lot.price
      lot.qty = lot.qty - wanted
      wanted = 0
    end
  end
  return cost, wanted
end

local stock, profit, shortages = {}, 0, 0
for _, move in ipairs(data.moves) do
  stock[move.sku] = stock[move.sku] or {}
  if move.kind == "buy" then
    table.insert(stock[move.sku], {qty = move.qty, price = move.price})
  else
    local cost, short = take_oldest(stock[move.sku], move.qty)
    profit = profit + (move.qty - short) * move.price - cost
    if short > 0 then shortages = shortages + 1 end
  end
end
local value = 0
for _, lots in pairs(stock) do
  for _, lot in ipairs(lots) do value = value + lot.qty * lot.price end
end
return {profit = profit, shortages = shortages, value = value}
