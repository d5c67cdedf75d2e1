// The one place where the browser's UTF-16 offsets and Fusen's code-point offsets meet.

/** The first index at which `test` holds, in a list where it holds for a tail. */
export function firstWhere(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Offsets {
  constructor(text, tokens) {
    this.text = text;
    this.tokens = tokens;
    this.units = [0];
    for (const character of text) this.units.push(this.units.at(-1) + character.length);
    this.length = this.units.length - 1;
  }

  toUnit(point) { return this.units[point]; }
  toPoint(unit) { return firstWhere(this.units, (each) => each >= unit); }
  slice({ start, end }) { return this.text.slice(this.units[start], this.units[end]); }

  /** Widen a range to whole tokens and drop its outer white space; null if it touches no token. */
  snap({ start, end }) {
    const first = firstWhere(this.tokens, (token) => token[1] > start);
    const last = firstWhere(this.tokens, (token) => token[0] >= end) - 1;
    return first <= last ? { start: this.tokens[first][0], end: this.tokens[last][1] } : null;
  }

  /** The token (or character) that starts at or after an offset, or with direction -1 ends at or before it. */
  beside(offset, direction, byCharacter) {
    if (byCharacter) {
      const start = direction > 0 ? offset : offset - 1;
      return start >= 0 && start < this.length ? { start, end: start + 1 } : null;
    }
    const index = direction > 0 ? firstWhere(this.tokens, (token) => token[1] > offset) : firstWhere(this.tokens, (token) => token[0] >= offset) - 1;
    const token = this.tokens[index];
    return token ? { start: token[0], end: token[1] } : null;
  }

  /** Move one edge ("start" or "end") of a range outwards, or inwards, by a token. Gives the range itself at a limit. */
  resize(range, edge, outwards, byCharacter) {
    const direction = (edge === "end") === outwards ? 1 : -1;
    let step = this.beside(range[edge], direction, byCharacter);
    if (step && !outwards) step = this.beside(direction > 0 ? step.end : step.start, direction, byCharacter);
    const resized = { start: range.start, end: range.end, ...(step && { [edge]: step[edge] }) };
    return resized.start < resized.end ? resized : range;
  }
}
