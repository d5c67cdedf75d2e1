"""Fine-tune a transformer as a BIO token classifier on one sample; give its time and its spans on dev.

Every layer is trained. The word embeddings are not: a small sample touches few of them, and they are most of the
optimiser's work.
"""

import json
import random
import sys
import time

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, get_linear_schedule_with_warmup

job = json.load(sys.stdin)
torch.set_num_threads(1)
torch.set_flush_denormal(True)
torch.manual_seed(0)
random.seed(0)
labels = sorted({label for _, spans in job["sample"] for *_, label in spans})
tokenizer = AutoTokenizer.from_pretrained(job["model"])
model = AutoModelForTokenClassification.from_pretrained(job["model"], num_labels=1 + 2 * len(labels))
model.get_input_embeddings().requires_grad_(False)


def read(text):
    """The pieces, and for each word its first piece's position and its range of characters."""
    encoding = tokenizer(text, return_offsets_mapping=True, truncation=True)
    words = {}
    for position, (word, (start, end)) in enumerate(zip(encoding.word_ids(), encoding["offset_mapping"], strict=True)):
        # Japanese and Chinese have no spaces, so a name can start at any piece.
        key = word if job["language"] == "en" else position
        if word is not None:
            words.setdefault(key, [position, start, end])[2] = end
    return encoding["input_ids"], list(words.values())


def example(text, spans):
    ids, words = read(text)
    tags = [-100] * len(ids)
    for position, start, end in words:
        around = ((first, label) for first, last, label in spans if first < end and start < last)
        tags[position] = next((1 + 2 * labels.index(label) + (start > first) for first, label in around), 0)
    return torch.tensor(ids), torch.tensor(tags)


def padded(rows, value):
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=value)


def run(ids, **options):
    return model(padded(ids, tokenizer.pad_token_id), padded(list(map(torch.ones_like, ids)), 0), **options)


def in_batches(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


started = time.process_time()
examples = [example(*each) for each in job["sample"]]
steps = job["epochs"] * len(in_batches(examples, job["batch"]))
optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], job["rate"], fused=True)
schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
model.train()
for _ in range(job["epochs"]):
    # Texts of about one length share a batch, to spend little on padding.
    batches = in_batches(sorted(examples, key=lambda each: len(each[0]) * random.uniform(0.9, 1.1)), job["batch"])
    for batch in random.sample(batches, len(batches)):
        ids, tags = zip(*batch, strict=True)
        run(ids, labels=padded(tags, -100)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
seconds = time.process_time() - started

model.eval()
dev = list(map(read, job["dev"]))
found = [[] for _ in dev]
for batch in in_batches(sorted(range(len(dev)), key=lambda at: len(dev[at][0])), 16):
    with torch.inference_mode():
        best = run([torch.tensor(dev[at][0]) for at in batch]).logits.argmax(-1).tolist()
    for at, tags in zip(batch, best, strict=True):
        before = 0
        for position, start, end in dev[at][1]:
            tag = tags[position]
            if tag and tag % 2 == 0 and before in (tag, tag - 1):
                found[at][-1][1] = end
            elif tag:
                found[at].append([start, end, labels[(tag - 1) // 2]])
            before = tag
print(json.dumps({"seconds": seconds, "spans": found}))
