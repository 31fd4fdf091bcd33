const funnel = ["product", "cart", "checkout"];

function splitSessions(clicks) {
  const sessions = [];
  let current;
  for (const click of clicks.sort((a, b) => a.at - b.at)) {
    if (current && click.at - current[current.length - 1].at <= 1800) current.push(click);
    else sessions.push(current = [click]);
  }
  return sessions;
}

function main(data) {
  const byUser = {}, moves = {};
  for (const click of data.clicks) (byUser[click.user] = byUser[click.user] || []).push(click);
  const sessions = Object.values(byUser).flatMap(splitSessions);
  const depths = sessions.map(s => s.reduce((depth, click) => click.page === funnel[depth] ? depth + 1 : depth, 0));
  for (const s of sessions) {
    for (let i = 1; i < s.length; i++) {
      const move = `${s[i - 1].page}>${s[i].page}`;
      moves[move] = (moves[move] || 0) + 1;
    }
  }
  return {
    sessions: sessions.length,
    bounces: sessions.filter(s => s.length === 1).length,
    longest: Math.max(...sessions.map(s => s[s.length - 1].at - s[0].at)),
    funnel: [1, 2, 3].map(step => depths.filter(d => d >= step).length),
    commonest: Math.max(...Object.values(moves)),
  };
}
