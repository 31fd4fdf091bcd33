def main(data):
    offers = []
    for order in data["orders"]:
        if order["status"] != "open":
            continue
        gross = order["qty"] * order["cents"]
        for promo in data["promotions"]:
            if promo["region"] == order["region"] and gross >= promo["minimum"]:
                saving = gross * promo["percent"] // 100
                if saving > 1000:
                    offers.append({"order": order["id"], "code": promo["code"], "saving": saving})
    total = 0
    for offer in offers:
        total += offer["saving"]
    return {"offers": len(offers), "saving": total, "last": offers[-1]}
