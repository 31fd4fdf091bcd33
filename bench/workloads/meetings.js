const DAY_START = 540, DAY_END = 1020;

function firstGap(busy, minutes) {
  let t = DAY_START;
  for (const [start, end] of busy.sort((a, b) => a[0] - b[0])) {
    if (t + minutes > DAY_END || t + minutes <= start) break;
    t = Math.max(t, end);
  }
  return t + minutes <= DAY_END ? t : null;
}

const pad = n => String(n).padStart(2, "0");

function main(data) {
  const calendars = {};
  const add = (who, start, end) => (calendars[who] = calendars[who] || []).push([start, end]);
  for (const e of data.events) add(e.who, e.start, e.end);
  const booked = [];
  let refused = 0;
  for (const {id, people, minutes} of data.requests) {
    const t = firstGap(people.flatMap(who => calendars[who] || []), minutes);
    if (t === null) {
      refused++;
      continue;
    }
    people.forEach(who => add(who, t, t + minutes));
    booked.push(`${id} at ${pad(Math.floor(t / 60))}:${pad(t % 60)}`);
  }
  return {booked: booked.length, refused, last: booked.slice(-3)};
}
