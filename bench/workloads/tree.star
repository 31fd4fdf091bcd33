def total_size(node):
    if "children" not in node:
        return node["size"]
    total = 0
    for child in node["children"]:
        total += total_size(child)
    return total

def height(node):
    if "children" not in node:
        return 1
    return 1 + max([height(child) for child in node["children"]])

def prune(node, limit):
    if "children" not in node:
        return node if node["size"] >= limit else None
    kept = [c for c in [prune(child, limit) for child in node["children"]] if c]
    return {"name": node["name"], "children": kept} if kept else None

def paths(prefix, node, out):
    path = prefix + "/" + node["name"]
    if "children" not in node:
        out.append(path)
    else:
        for child in node["children"]:
            paths(path, child, out)
    return out

def main(data):
    root = data["root"]
    large = paths("", prune(root, 80000), [])
    return {"size": total_size(root), "height": height(root), "large": len(large), "last": large[-1]}
