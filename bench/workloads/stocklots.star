def take_oldest(lots, wanted):
    cost = 0
    while wanted > 0 and lots:
        lot = lots[0]
        if lot["qty"] <= wanted:
            cost += lot["qty"] * lot["price"]
            wanted -= lot["qty"]
            lots.pop(0)
        else:
            cost += wanted * lot["price"]
            lot["qty"] -= wanted
            wanted = 0
    return cost, wanted

def main(data):
    stock, profit, shortages = {}, 0, 0
    for move in data["moves"]:
        lots = stock.setdefault(move["sku"], [])
        if move["kind"] == "buy":
            lots.append({"qty": move["qty"], "price": move["price"]})
        else:
            cost, short = take_oldest(lots, move["qty"])
            profit += (move["qty"] - short) * move["price"] - cost
            if short > 0:
                shortages += 1
    value = 0
    for lots in stock.values():
        for lot in lots:
            value += lot["qty"] * lot["price"]
    return {"profit": profit, "shortages": shortages, "value": value}
