"""The training code, on pages small enough to check by eye."""

import importlib
from pathlib import Path

import numpy as np
import pytest

from webpith.content.html.choose import choose
from webpith.content.html.choose.network import Network
from webpith.content.html.prepare import prepare


@pytest.fixture
def training(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "training")
    return importlib.import_module


def page(training, number):
    wanted = f"Only the odd part {number} of this page is wanted"
    parts = [
        f"<div class=odd><p>{wanted}</p></div>",
        "<div class=even><p>This long one is not, whatever it says</p></div>",
    ]
    label = {"id": str(number), "url": f"https://site{number}.example/", "type": "product", "text": wanted}
    return training("corpus").Page("wcxb", label, "".join(parts[:: 1 if number % 2 else -1]))


def test_of_two_copies_only_the_one_in_the_right_place_is_content(training):
    labels = training("labels")
    blocks = ["the rain fell all day", "menu", "Weather", "the rain fell all day", "and then it stopped", "Weather"]
    shares = labels.from_text([labels.words(block) for block in blocks], "The rain fell all day, and then it stopped.")
    assert shares.tolist() == [0, 0, 0, 1, 1, 0]


def test_gradients_agree_with_the_shipped_arithmetic(training, monkeypatch):
    learner = training("learner")
    monkeypatch.setattr(learner, "DROPOUT", 0)
    monkeypatch.setattr(learner, "TOKEN_DROPOUT", 0)
    features = training("corpus").examples(page(training, 1))[0].features
    random = np.random.default_rng(0)
    network = learner.Learner(np.unique(features.name_tokens), random)
    network.logits(features)
    network.weights["draft"][:] = 0  # the draft reaches the second round without a gradient
    keep = network.logits(features)[0]
    network.backward((keep, np.ones_like(keep)))
    for name in ("embeddings", "blocks", "whole", "up0", "down0", "up1"):
        step = 1e-3 * network.gradients[name] / np.linalg.norm(network.gradients[name])
        up, down = (Network({**network.weights, name: network.weights[name] + s}) for s in (step, -step))
        change = (up.logits(features)[0].sum() - down.logits(features)[0].sum()) / 2
        assert change == pytest.approx(np.vdot(network.gradients[name], step), rel=0.02), name


def test_a_trained_network_learns_what_its_labels_say(training):
    examples = [example for number in range(60) for example in training("corpus").examples(page(training, number))]
    network = Network(training("learner").fit(examples, seed=0))
    unseen = page(training, 101)
    prepared = prepare(unseen.html, unseen.url)
    choose(prepared, network)
    assert prepared.body.text == unseen.label["text"]
