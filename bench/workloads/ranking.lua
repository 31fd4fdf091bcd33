local orders, ranked = data.orders, {}
for i = 1, #orders do ranked[i] = orders[i] end
table.sort(ranked, function(a, b)
  if a.region ~= b.region then return a.region < b.region end
  if a.qty ~= b.qty then return a.qty > b.qty end
  if a.customer ~= b.customer then return a.customer < b.customer end
  return a.id < b.id
end)

local checksum = 0
for i = 1, #ranked do checksum = (checksum * 31 + ranked[i].id) % 1000003 end
return {top = {ranked[1].id, ranked[2].id, ranked[3].id}, checksum = checksum}
