const daysBeforeMonth = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];

function dayNumber(date) {
  const [y, m, d] = date.split("-").map(Number);
  return 365 * y + Math.floor((m > 2 ? y : y - 1) / 4) + daysBeforeMonth[m - 1] + d;
}

const bucket = late => late <= 0 ? "current" : late <= 30 ? "1-30" : late <= 60 ? "31-60" : "over 60";

function main(data) {
  const today = dayNumber(data.today);
  const paid = {}, aging = {}, debts = {};
  for (const p of data.payments) {
    const ref = p.ref.toUpperCase();
    paid[ref] = (paid[ref] || 0) + p.cents;
  }
  for (const {id, customer, issued, terms, cents} of data.invoices) {
    const owed = cents - (paid[id] || 0);
    if (owed <= 0) continue;
    const b = bucket(today - dayNumber(issued) - terms);
    aging[b] = (aging[b] || 0) + owed;
    if (b === "over 60") debts[customer] = (debts[customer] || 0) + owed;
  }
  const known = new Set(data.invoices.map(inv => inv.id));
  return {
    aging,
    unmatched: Object.keys(paid).filter(ref => !known.has(ref)).length,
    chase: Object.keys(debts).sort((a, b) => debts[b] - debts[a] || (a < b ? -1 : 1)).slice(0, 3),
  };
}
