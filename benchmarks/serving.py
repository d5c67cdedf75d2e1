"""The server's start, and 100 Japanese documents labelled in Chromium from their gold spans."""

import sys
import time
from statistics import median, quantiles

from harness import HERE, load, report, scratch_project
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(HERE.parent / "tests"))
from driving import label_from_gold, launch, shown_id
from support import eventually, serving

DOCUMENTS = 100
SECONDS_PER_DOCUMENT = 1.0  # faster than any person, so that the trainer is nearly always busy

# From the key to the end of the first frame that holds the next text.
STOPWATCH = """() => {
  window.paints = [];
  let pressed;
  addEventListener('keydown', (event) => { if (event.key === 'Enter') pressed = event.timeStamp; }, true);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => paints.push(performance.now() - pressed))))
    .observe(document.querySelector('#text .letters'), {childList: true});
}"""


def start_seconds(project):
    started = time.perf_counter()
    with serving("serve", project.folder) as client:
        client.get("/").raise_for_status()
        ready = time.perf_counter() - started
        client.post("/api/next").raise_for_status()
        return ready, time.perf_counter() - started


def label(project, client, gold):
    labelled, requests = {}, []
    keys = {label.name: label.key for label in project.scheme.labels()}
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.goto(client.link)
        page.wait_for_selector("#task:visible")
        page.evaluate(STOPWATCH)
        page.on("request", lambda request: requests.append(request.url))
        for _ in range(DOCUMENTS):
            time.sleep(SECONDS_PER_DOCUMENT)
            labelled[shown_id(page)] = spans = tuple(sorted(gold[shown_id(page)]))
            label_from_gold(page, spans, keys)
        return labelled, len(requests), page.evaluate("paints")


def main():
    train, dev = load("ja-wikipedia", "train"), load("ja-wikipedia", "dev")
    gold = {record.document.id: record.annotation.spans for record in train}
    with scratch_project("ja", spans=sorted({span.label for spans in gold.values() for span in spans})) as project:
        project.import_(train, text_only=True)
        with serving("serve", project.folder) as client:
            labelled, requests, paints = label(project, client, gold)
            eventually(lambda: project.status()["model"]["documents"] == DOCUMENTS)
            served = client.post("/api/predict", json={"texts": ["テスト"]}).json()["model"]
        exported = {each.document.id: each.annotation.spans for each in project.records() if each.annotation.judged}
        curve = [f"{100 * point['f1']:.0f}" for point in project.progress()["suggestion_curve"]]
        ready, first = map(median, zip(*(start_seconds(project) for _ in range(3)), strict=True))
        rows = [
            ["server ready, s", ready],
            ["first document with the model's suggestions, s", first],
            ["Enter to next text painted, median ms", median(paints)],
            ["the same, p95 ms", quantiles(paints, n=20)[-1]],
            ["requests per document", requests / DOCUMENTS],
            ["F1 of the suggestions, every 10 documents", " ".join(curve)],
            ["/api/predict used the newest model", served == project.model()[0]],
            ["export equals what was labelled", exported == labelled],
            ["dev F1 of the last model", 100 * project.evaluate(dev).f1],
        ]
    report("Labelling ja-wikipedia in Chromium", ["measure", "value"], rows)


if __name__ == "__main__":
    main()
