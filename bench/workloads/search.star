STOP_WORDS = set(["the", "a", "of", "and"])

def terms(text):
    words = [word.strip(".,") for word in text.lower().split()]
    return [word for word in words if word not in STOP_WORDS]

def main(data):
    index = {}
    for doc in data["docs"]:
        counts = {}
        for term in terms(doc["text"]):
            counts[term] = counts.get(term, 0) + 1
        for term, n in counts.items():
            index.setdefault(term, {})[doc["id"]] = n
    hits, best = 0, []
    for query in data["queries"]:
        scores = {}
        for term in terms(query):
            postings = index.get(term, {})
            weight = 100 * len(data["docs"]) // (len(postings) + 1)
            for id, n in postings.items():
                scores[id] = scores.get(id, 0) + n * weight
        ids = sorted(scores, key = lambda id: (-scores[id], id))
        hits += len(ids)
        best.extend(ids[:1])
    return {"terms": len(index), "hits": hits, "best": best}
