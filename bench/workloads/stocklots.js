function takeOldest(lots, wanted) {
  let cost = 0;
  while (wanted > 0 && lots.length) {
    const lot = lots[0];
    if (lot.qty <= wanted) {
      cost += lot.qty * lot.price;
      wanted -= lot.qty;
      lots.shift();
    } else {
      cost += wanted * lot.price;
      lot.qty -= wanted;
      wanted = 0;
    }
  }
  return {cost, short: wanted};
}

function main(data) {
  const stock = {};
  let profit = 0, shortages = 0;
  for (const {sku, kind, qty, price} of data.moves) {
    const lots = stock[sku] || (stock[sku] = []);
    if (kind === "buy") {
      lots.push({qty, price});
    } else {
      const {cost, short} = takeOldest(lots, qty);
      profit += (qty - short) * price - cost;
      if (short > 0) shortages++;
    }
  }
  return {profit, shortages, value: Object.values(stock).flat().reduce((sum, lot) => sum + lot.qty * lot.price, 0)};
}
