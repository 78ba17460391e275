"""What each part of the taste model adds: python -m tests.bench.taste

A persona chooses between pairs from a random half of the starter library. The figure is how often the taste model then
agrees with it on questions from the other half.
"""

from itertools import combinations

import numpy as np
import torch
import typer
from scipy import stats
from transformers import AutoModel, AutoTokenizer

from quizwright.metrics.persona import PERSONAS
from quizwright.preference.taste import fit, vector
from quizwright.questions import text
from quizwright.questions.style.library import starters

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
VERSIONS = 4
CHOICES = (10, 25)


@torch.no_grad()
def embeddings(texts, dimensions=32):
    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    means = [model(**tokenizer(each, return_tensors="pt")).last_hidden_state[0].mean(0) for each in texts]
    unit = torch.nn.functional.normalize(torch.stack(means)).numpy().astype(float)
    # Most of an embedding is its topic, which both sides of a pair share.
    by_concept = unit.reshape(-1, VERSIONS, unit.shape[1])
    styles = (by_concept - by_concept.mean(1, keepdims=True)).reshape(unit.shape)
    return unit @ np.linalg.svd(styles, full_matrices=False)[2][:dimensions].T


def agreements(described, likings, flips, telling, rng):
    taught, tested = np.split(rng.permutation(len(likings) // VERSIONS), 2)
    pairs = np.array([pair for at in taught for pair in combinations(range(at * VERSIONS, (at + 1) * VERSIONS), 2)])
    gaps, shown = described[pairs[:, 0]] - described[pairs[:, 1]], []
    won = ((likings[pairs[:, 0]] > likings[pairs[:, 1]]) ^ (rng.random(len(pairs)) < flips)).astype(float)
    one, other = VERSIONS * rng.choice(tested, (2, 2000)) + rng.integers(VERSIONS, size=(2, 2000))
    for count in range(max(CHOICES) + 1):
        belief = fit(gaps[shown], won[shown])
        if count in CHOICES:
            said = (described[one] - described[other]) @ belief.mean_F
            yield np.mean(((said > 0) == (likings[one] > likings[other]))[one != other])
        worth = belief.worth(gaps) if telling else rng.random(len(pairs))
        shown.append((worth * ~np.isin(pairs, pairs[shown]).any(1)).argmax())


def main(runs: int = 40):
    named = np.array([vector(each.features) for each in starters()])
    both = np.hstack([named, embeddings([text.render(each.question) for each in starters()])])
    variants = {"as built": (named, True), "random pairs": (named, False), "with embeddings": (both, True)}
    personas = [PERSONAS[name] for name in ("exam", "recall", "scenario", "noisy")]
    likings = [np.array([persona.taste(each.question) for each in starters()]) for persona in personas]
    for name, (described, telling) in variants.items():
        by_run = np.mean(
            [
                [
                    list(agreements(described, it, persona.flips, telling, np.random.default_rng(run)))
                    for run in range(runs)
                ]
                for persona, it in zip(personas, likings, strict=True)
            ],
            axis=0,
        )
        margins = stats.t.ppf(0.975, runs - 1) * stats.sem(by_run)
        figures = (
            f"{mean:.1%} ± {margin:.1%} after {n}"
            for n, mean, margin in zip(CHOICES, by_run.mean(0), margins, strict=True)
        )
        typer.echo(f"{name}: {', '.join(figures)}")


if __name__ == "__main__":
    typer.run(main)
