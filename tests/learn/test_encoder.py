import shutil

import numpy as np
import pytest

from fusen.encoder import EncoderError, EncoderSpec, VectorCache, default_encoder, library, open_encoder
from fusen.text import tokenize

TEXTS = ["Marie Curie moved to Paris in 1891.", "夏目漱石は東京で生まれた。", "鲁迅出生于绍兴。"]


def reference(model, tokenizer, text, layer):
    states = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states[layer]
    return states[0, 1:-1].detach().numpy()


def cosines(first, second):
    first, second = first.astype(float), second.astype(float)
    return (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


@pytest.mark.parametrize(("language", "text"), list(zip(("en", "ja", "zh"), TEXTS, strict=True)))
def test_vectors_agree_with_transformers(language, text, encoder):
    transformers, spec = pytest.importorskip("transformers"), default_encoder(language)
    model = transformers.AutoModel.from_pretrained(spec.source, num_hidden_layers=spec.layers)
    pieces = reference(model, transformers.AutoTokenizer.from_pretrained(spec.source), text, spec.layers)
    [(offsets, states)] = open_encoder(spec).read([text])
    assert cosines(states, pieces).min() > 0.97
    tokens = tokenize(text, language)
    within = [
        (offsets[:, 0] < end) & (offsets[:, 1] > start) for start, end in zip(tokens.starts, tokens.ends, strict=True)
    ]
    means = np.array([pieces[each].mean(axis=0) for each in within])
    assert cosines(open_encoder(spec).encode([tokens])[0], means).min() > 0.97


def tiny_model(family, folder):
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(default_encoder("zh").source)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    config = getattr(transformers, f"{family}Config")(vocab_size=len(tokenizer), initializer_range=0.1, **sizes)
    model = getattr(transformers, f"{family}Model")(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder, model, tokenizer


@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_other_families_load_from_a_folder(family, tmp_path, monkeypatch, encoder):
    monkeypatch.setenv("FUSEN_CACHE", str(tmp_path / "cache"))
    folder, model, tokenizer = tiny_model(family, tmp_path / "model")
    [(_, states)] = open_encoder(EncoderSpec(str(folder))).read(TEXTS[:1])
    assert cosines(states, reference(model, tokenizer, TEXTS[0], 2)).min() > 0.995


def test_vectors_do_not_depend_on_the_batch(encoder):
    texts = [tokenize(text, "en") for text in [*TEXTS, "", "\u200b"]]
    for tokens, vectors in zip(texts, encoder.encode(texts), strict=True):
        assert np.array_equal(vectors, encoder.encode([tokens])[0])


def test_a_long_text_is_read_to_its_end(encoder):
    filler = "The weather was mild and the roads were quiet. "
    [long, short] = encoder.encode([tokenize(filler * count + TEXTS[0], "en") for count in (150, 10)])
    assert np.abs(long).sum(axis=1).min() > 0
    assert cosines(long[-8:], short[-8:]).min() > 0.8


def test_the_cache_encodes_once_and_survives_damage(encoder, tmp_path, monkeypatch):
    texts = [tokenize(text, "en") for text in TEXTS]
    cache, encode, encoded = VectorCache(encoder, tmp_path / "vectors"), encoder.encode, []
    monkeypatch.setattr(encoder, "encode", lambda texts: encoded.extend(texts) or encode(texts))
    first = cache.encode(texts)
    damaged = next((tmp_path / "vectors").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-2] + b"!!")
    assert all(map(np.array_equal, first, cache.encode(texts)))
    assert len(encoded) == len(texts) + 1
    shutil.rmtree(tmp_path / "vectors")
    assert all(map(np.array_equal, first, cache.encode(texts)))


def test_the_cache_stays_under_its_limit(encoder, tmp_path):
    for number in range(30):
        VectorCache(encoder, tmp_path, max_bytes=20_000).encode([tokenize(f"text {number}", "en")])
    assert 0 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 20_000


def test_an_unsupported_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSEN_CACHE", str(tmp_path / "cache"))
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(EncoderError, match="it is a gpt2 model"):
        open_encoder(EncoderSpec(str(tmp_path)))


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-9] + b"!" + data[-8:]])
def test_a_damaged_conversion_is_made_again(damage, tmp_path, monkeypatch, encoder):
    monkeypatch.setenv("FUSEN_CACHE", str(tmp_path / "cache"))
    spec = EncoderSpec(str(tiny_model("Bert", tmp_path / "model")[0]))
    graph = open_encoder(spec).folder / "graph.onnx"
    whole = graph.read_bytes()
    graph.write_bytes(damage(whole))
    monkeypatch.setattr(library, "_opened", {})
    assert open_encoder(spec).read(TEXTS[:1])[0][1].any()
    assert graph.read_bytes() == whole
