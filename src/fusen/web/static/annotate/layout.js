// Where marks go. Pure geometry: boxes in, lanes out.

/** Give each piece {line, left, right} the first lane of its line in which it meets no other. Returns the lane count. */
export function assignLanes(pieces) {
  const lines = new Map();
  let count = 0;
  for (const piece of pieces) {
    const lanes = lines.get(piece.line) ?? [];
    const free = lanes.findIndex((lane) => lane.every((other) => other.right <= piece.left + 0.5 || piece.right <= other.left + 0.5));
    piece.lane = free < 0 ? lanes.push([]) - 1 : free;
    lanes[piece.lane].push(piece);
    lines.set(piece.line, lanes);
    count = Math.max(count, lanes.length);
  }
  return count;
}

/**
 * The horizontal stretches of an arc between two anchors {line, x}. An arc between lines runs off the nearer
 * side of one and comes back on that side of the other. The longer stretch carries the name.
 */
export function arcPieces(from, to, width, nameWidth) {
  const side = from.x + to.x < width ? -12 : width + 12;
  const stretches = from.line === to.line ? [[from.line, from.x, to.x]] : [[from.line, from.x, side], [to.line, side, to.x]];
  const pieces = stretches.map(([line, x1, x2]) => ({ line, x1, x2, left: Math.min(x1, x2) - 3, right: Math.max(x1, x2) + 3 }));
  const named = pieces.reduce((a, b) => (b.right - b.left > a.right - a.left ? b : a));
  named.nameLeft = Math.max(-12, Math.min(width + 12 - nameWidth, (named.x1 + named.x2 - nameWidth) / 2));
  named.left = Math.min(named.left, named.nameLeft);
  named.right = Math.max(named.right, named.nameLeft + nameWidth);
  return pieces;
}
