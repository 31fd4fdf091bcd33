def search(links, start):
    queue, seen = [(start, 0)], set([start])
    head, hops, farthest = 0, 0, 0
    while head < len(queue):
        node, depth = queue[head]
        head += 1
        hops += depth
        farthest = max(farthest, depth)
        for n in links[node]:
            if n not in seen:
                seen.add(n)
                queue.append((n, depth + 1))
    return {"reached": len(seen), "hops": hops, "farthest": farthest}

def main(data):
    return search(data["links"], data["start"])
