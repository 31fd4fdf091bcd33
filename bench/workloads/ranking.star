def main(data):
    ranked = sorted(data["orders"], key = lambda o: (o["region"], -o["qty"], o["customer"], o["id"]))
    checksum = 0
    for order in ranked:
        checksum = (checksum * 31 + order["id"]) % 1000003
    return {"top": [o["id"] for o in ranked[:3]], "checksum": checksum}
