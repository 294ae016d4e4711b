// Where to draw each member of a monitor.

/**
 * Sets of members that links connect, each in breadth-first order.
 * @param {Member[]} members
 */
function islands(members) {
  const seen = new Set();
  return members.flatMap((_, start) => {
    if (seen.has(start)) return [];
    const island = [start];
    seen.add(start);
    for (const member of island)
      for (const neighbor of members[member].neighbors)
        if (!seen.has(neighbor)) {
          seen.add(neighbor);
          island.push(neighbor);
        }
    return [island];
  });
}

/**
 * Within a unit circle: on a ring if they are few, else like a sunflower's seeds.
 * @param {number} rank
 * @param {number} count
 */
function seat(rank, count) {
  const angle = count <= 24 ? (2 * Math.PI * rank) / count : rank * Math.PI * (3 - Math.sqrt(5));
  const radius = count <= 24 ? 1 : Math.sqrt((rank + 0.5) / count);
  return [radius * Math.sin(angle), radius * Math.cos(angle)];
}

/**
 * The fleet's own positions if all members have one; else one circle for each island.
 * @param {Member[]} members
 * @param {number} aspect width over height
 * @returns {number[][]}
 */
function positions(members, aspect) {
  if (members.every((member) => member.position)) return members.map((member) => member.position || []);
  const all = islands(members), columns = Math.min(all.length, Math.round(Math.sqrt(all.length * aspect)));
  const placed = members.map(() => [0, 0]);
  all.forEach((island, number) => island.forEach((member, rank) => {
    const [x, y] = seat(rank, island.length);
    const row = Math.floor(number / columns), inRow = Math.min(columns, all.length - row * columns);
    placed[member] = [3.2 * ((number % columns) - inRow / 2) + x, y - 2.6 * row];
  }));
  return placed;
}

/**
 * In pixels, with north up.
 * @param {Member[]} members
 * @param {number} width
 * @param {number} height
 */
export function place(members, width, height) {
  const margin = members.length > 60 ? 10 : 28;
  const placed = positions(members, width / height);
  const [[left, right], [bottom, top]] = [0, 1].map(
    (axis) => placed.reduce(([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
                            [Infinity, -Infinity]));
  const scale =
    Math.min((width - 2 * margin) / (right - left || 1e-9), (height - 2 * margin) / (top - bottom || 1e-9));
  return placed.map(
    ([x,
      y]) => [width / 2 + (x - (left + right) / 2) * scale, height / 2 - (y - (bottom + top) / 2) * scale]);
}
