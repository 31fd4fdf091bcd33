def type_ok(kind, value):
    if kind == "number":
        return type(value) in ("int", "float")
    return type(value) == "string" and (kind != "email" or re.search(r"^[^@ ]+@[^@ ]+\.[a-z]+$", value))

def problem(rule, value):
    if value == None:
        return "is missing" if rule.get("required") else None
    if not type_ok(rule["type"], value):
        return "is not a valid " + rule["type"]
    if "shortest" in rule and len(value) < rule["shortest"]:
        return "is too short"
    if "min" in rule and (value < rule["min"] or value > rule["max"]):
        return "is out of range"
    if "options" in rule and value not in rule["options"]:
        return "is not allowed"
    return None

def main(data):
    invalid, counts = [], {}
    for form in data["forms"]:
        errors = []
        for rule in data["schema"]:
            message = problem(rule, form.get(rule["field"]))
            if message:
                errors.append(rule["field"] + " " + message)
        if errors:
            invalid.append((form["id"], errors))
        for e in errors:
            counts[e] = counts.get(e, 0) + 1
    id, errors = invalid[-1]
    return {"valid": len(data["forms"]) - len(invalid), "errors": counts, "last": "#%d: %s" % (id, "; ".join(errors))}
