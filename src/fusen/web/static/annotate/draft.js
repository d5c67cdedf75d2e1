// The marks on one document while it is being edited, with undo and a copy that survives a reload.
//
// A mark is a span {id, start, end, label}, a relation {id, head, tail, label} between span ids, or a class
// {id, label}. Its state is "given", "suggested", or "hint" for a span that has no type yet.

import { project, user } from "../boot.js";
import { classesOf, labelNamed, labelsOf } from "../scheme.js";

export function marksOf({ answer, suggestions = {} }) {
  const marks = [];
  const add = (kind, fields, state) => marks[marks.push({ ...fields, kind, state, id: marks.length }) - 1];
  for (const [record, state] of [[answer, "given"], [suggestions, "suggested"]]) {
    const spans = (record.spans ?? []).map((span) =>
      marks.find((mark) => sameSpan(mark, span)) ?? add("span", span, span.label ? state : "hint"));
    for (const relation of record.relations ?? []) add("relation", { ...relation, head: spans[relation.head].id, tail: spans[relation.tail].id }, state);
    for (const label of classesOf(record)) add("class", { label, score: record.label_score }, state);
  }
  return marks;
}

const sameSpan = (a, b) => a.start === b.start && a.end === b.end && a.label === b.label;
const overlap = (a, b) => a.start < b.end && b.start < a.end;

export class Draft {
  constructor(task) {
    this.key = `fusen:${project.id}:${user.name}:${task.review}:${task.revision}:${task.id}`;
    const saved = JSON.parse(localStorage.getItem(this.key));
    const usable = saved?.every((mark) => !mark.label || labelNamed(mark.kind, mark.label));
    this.marks = usable ? saved : marksOf(task);
    this.past = [];
    this.future = [];
  }

  of(kind) { return this.marks.filter((mark) => mark.kind === kind); }
  get(id) { return this.marks.find((mark) => mark.id === id); }

  /** Spans in reading order, then relations. */
  ordered() { return [...this.of("span").sort((a, b) => a.start - b.start || b.end - a.end), ...this.of("relation")]; }

  #store(marks) {
    this.marks = marks;
    try {
      localStorage.setItem(this.key, JSON.stringify(marks));
    } catch {
      // Storage is full or switched off: the draft then lasts until the page is left.
    }
  }

  #commit(marks) {
    const ids = new Set(marks.map((mark) => mark.id));
    this.past.push(this.marks);
    this.future = [];
    this.#store(marks.filter((mark) => mark.kind !== "relation" || (ids.has(mark.head) && ids.has(mark.tail))));
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.marks);
    this.#store(from.pop());
  }

  undo() { this.#travel(this.past, this.future); }
  redo() { this.#travel(this.future, this.past); }
  forget() { localStorage.removeItem(this.key); }
  remove(...marks) { this.#commit(this.marks.filter((each) => !marks.some(({ id }) => id === each.id))); }

  /** Add a mark, or change the one with its id. Whatever it contradicts or repeats goes. */
  put(fields) {
    const mark = { ...fields, id: fields.id ?? 1 + Math.max(-1, ...this.marks.map((each) => each.id)), state: fields.label ? "given" : "hint" };
    const rival = {
      span: (other) => sameSpan(other, mark) || (other.state !== "given" && overlap(other, mark)),
      relation: (other) => other.head === mark.head && other.tail === mark.tail && (other.label === mark.label || other.state !== "given"),
      class: (other) => other.label === mark.label || !project.multiple_classes,
    }[mark.kind];
    const isEnd = (other) => mark.kind === "relation" && other.label && (other.id === mark.head || other.id === mark.tail);
    const others = this.marks.filter((other) => other.id !== mark.id && !(other.kind === mark.kind && rival(other)));
    this.#commit([...others.map((other) => (isEnd(other) ? { ...other, state: "given" } : other)), mark]);
    return mark;
  }

  /** The answer as the API takes it, for the kinds of label that the project has. */
  answer(withSuggestions) {
    const kept = (kind) => this.of(kind).filter((mark) => mark.state === "given" || (withSuggestions && mark.state === "suggested"));
    const spans = kept("span").sort((a, b) => a.start - b.start || b.end - a.end);
    const index = new Map(spans.map((span, position) => [span.id, position]));
    const relations = kept("relation").filter(({ head, tail }) => index.has(head) && index.has(tail));
    return {
      spans: labelsOf("span").length ? spans.map(({ start, end, label }) => ({ start, end, label })) : null,
      relations: labelsOf("relation").length ? relations.map(({ head, tail, label }) => ({ head: index.get(head), tail: index.get(tail), label })) : null,
      label: labelsOf("class").length ? kept("class").map((mark) => mark.label) : null,
    };
  }
}
