function addResult(table, team, scored, conceded) {
  const row = table[team] || (table[team] = {team, points: 0, scored: 0, conceded: 0, form: []});
  const [letter, points] = scored > conceded ? ["W", 3] : scored === conceded ? ["D", 1] : ["L", 0];
  row.points += points;
  row.scored += scored;
  row.conceded += conceded;
  row.form.push(letter);
}

function longestStreak(form) {
  let best = 0, run = 0;
  for (const letter of form) {
    run = letter === "W" ? run + 1 : 0;
    if (run > best) best = run;
  }
  return best;
}

function main(data) {
  const table = {};
  for (const {home, away, score} of data.matches) {
    const [h, a] = score.split("-").map(Number);
    addResult(table, home, h, a);
    addResult(table, away, a, h);
  }
  const rows = Object.values(table)
    .map(row => ({...row, diff: row.scored - row.conceded}))
    .sort((a, b) => b.points - a.points || b.diff - a.diff || (a.team < b.team ? -1 : 1));
  return {
    top: rows.slice(0, 3).map((row, i) => `${i + 1}. ${row.team} ${row.points} ${row.form.slice(-5).join("")}`),
    streak: Math.max(...rows.map(row => longestStreak(row.form))),
  };
}
