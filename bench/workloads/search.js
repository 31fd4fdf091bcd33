const stopWords = new Set(["the", "a", "of", "and"]);
const terms = text => text.toLowerCase().match(/[a-z]+/g).filter(word => !stopWords.has(word));

function main(data) {
  const index = new Map();
  for (const {id, text} of data.docs) {
    const counts = {};
    for (const term of terms(text)) counts[term] = (counts[term] || 0) + 1;
    for (const [term, n] of Object.entries(counts)) {
      if (!index.has(term)) index.set(term, new Map());
      index.get(term).set(id, n);
    }
  }
  const results = data.queries.map(query => {
    const scores = new Map();
    for (const term of terms(query)) {
      const postings = index.get(term) || new Map();
      const weight = Math.floor(100 * data.docs.length / (postings.size + 1));
      for (const [id, n] of postings) scores.set(id, (scores.get(id) || 0) + n * weight);
    }
    return [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  });
  return {
    terms: index.size,
    hits: results.reduce((sum, r) => sum + r.length, 0),
    best: results.filter(r => r.length).map(r => r[0][0]),
  };
}
