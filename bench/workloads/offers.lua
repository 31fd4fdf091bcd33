local orders, promotions, offers = data.orders, data.promotions, {}
for i = 1, #orders do
  local order = orders[i]
  if order.status == "open" then
    local gross = order.qty * order.cents
    for j = 1, #promotions do
      local promo = promotions[j]
      if promo.region == order.region and gross >= promo.minimum then
        local saving = math.floor(gross * promo.percent / 100)
        if saving > 1000 then offers[#offers + 1] = {order = order.id, code = promo.code, saving = saving} end
      end
    end
  end
end

local total = 0
for i = 1, #offers do total = total + offers[i].saving end
return {offers = #offers, saving = total, last = offers[#offers]}
