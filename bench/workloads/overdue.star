DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334]

def day_number(date):
    y, m, d = [int(part, 10) for part in date.split("-")]
    return 365 * y + (y if m > 2 else y - 1) // 4 + DAYS_BEFORE_MONTH[m - 1] + d

def bucket(late):
    if late <= 0:
        return "current"
    if late <= 30:
        return "1-30"
    return "31-60" if late <= 60 else "over 60"

def main(data):
    today = day_number(data["today"])
    paid, aging, debts = {}, {}, {}
    for p in data["payments"]:
        ref = p["ref"].upper()
        paid[ref] = paid.get(ref, 0) + p["cents"]
    for inv in data["invoices"]:
        owed = inv["cents"] - paid.get(inv["id"], 0)
        if owed > 0:
            b = bucket(today - day_number(inv["issued"]) - inv["terms"])
            aging[b] = aging.get(b, 0) + owed
            if b == "over 60":
                debts[inv["customer"]] = debts.get(inv["customer"], 0) + owed
    known = set([inv["id"] for inv in data["invoices"]])
    return {
        "aging": aging,
        "unmatched": len([ref for ref in paid if ref not in known]),
        "chase": sorted(debts, key = lambda c: (-debts[c], c))[:3],
    }
