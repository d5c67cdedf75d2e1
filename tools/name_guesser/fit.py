"""Fit the weights of fusen.masking.finding.guesser: `python tools/name_guesser/fit.py ja zh`. Needs PyTorch."""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from sentences import Chinese, Japanese
from torch.nn import functional

from fusen.core.batches import batches
from fusen.encoder import open_encoder
from fusen.masking.finding import guesser
from fusen.text import tokenize

SENTENCES, EPOCHS, WIDTH, HIDDEN = 8000, 8, 48, 96


def examples(language):
    """For each sentence: its tokens' vectors, traits and classes."""
    filler = {"ja": Japanese, "zh": Chinese}[language](seed=0)
    made = dict(filler.sentence() for _ in range(SENTENCES))
    for batch in batches(made, 200):
        sentences = [tokenize(text, language) for text in batch]
        for tokens, vectors in zip(sentences, open_encoder(guesser.ENCODER).encode(sentences), strict=True):
            classes = np.zeros(len(tokens), np.int64)
            for start, end, label in made[tokens.text]:
                classes[list(tokens.covering(start, end))] = guesser.CLASSES.index(label)
            yield [torch.from_numpy(each) for each in (vectors, guesser.traits(tokens, language), classes)]


def fit(data):
    torch.manual_seed(0)
    shapes = {
        "vectors": (data[0][0].shape[1], WIDTH),
        "traits": (guesser.TRAITS, WIDTH),
        "window": (5 * WIDTH, HIDDEN),
        "window_bias": (HIDDEN,),
        "classes": (HIDDEN, len(guesser.CLASSES)),
        "bias": (len(guesser.CLASSES),),
    }
    weights = {name: (0.03 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    weights["traits"].data.zero_()  # a tag that no sentence has then counts for nothing
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.1)
    order = [chunk for _ in range(EPOCHS) for chunk in torch.randperm(len(data)).split(32)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=len(order))
    for chunk in order:
        vectors, traits, classes = zip(*(data[index] for index in chunk), strict=True)
        # The sentences are few and alike, so much of the input is dropped to keep them from being learnt by heart.
        own = functional.dropout(torch.cat(vectors).float(), 0.4) @ weights["vectors"]
        own = own + functional.dropout1d(weights["traits"][torch.cat(traits)], 0.3).sum(1)
        windows = [functional.pad(each, (0, 0, 2, 2)).unfold(0, 5, 1) for each in own.split(list(map(len, classes)))]
        around = functional.dropout1d(torch.cat(windows).transpose(1, 2), 0.1).flatten(1)
        logits = (around @ weights["window"] + weights["window_bias"]).relu() @ weights["classes"] + weights["bias"]
        optimizer.zero_grad()
        functional.cross_entropy(logits, torch.cat(classes), label_smoothing=0.02).backward()
        optimizer.step()
        schedule.step()
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in weights.items()}


if __name__ == "__main__":
    for language in sys.argv[1:]:
        save_file(fit(list(examples(language))), Path(guesser.__file__).parent / "weights" / f"{language}.safetensors")
