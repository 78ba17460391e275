"""Recording what a benchmark measured, and on what."""

import json
import platform
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
import typer

from quizwright.engines.local.model import pick_device, pick_dtype

FOLDER = Path(__file__).resolve().parents[3] / "build" / "bench"


def rates(ours, peer):
    """Each side has (work done, time taken) for the same rounds."""

    def rate(rounds):
        return rounds[..., 0].sum(-1) / rounds[..., 1].sum(-1)

    ours, peer = np.array(ours), np.array(peer)
    each = rate(ours[:, None]) / rate(peer[:, None])
    return {
        "ours": rate(ours),
        "peer": rate(peer),
        "ratio": rate(ours) / rate(peer),
        "ratio_by_round": each.tolist(),
    }


def record(name, *, ours, peer, unit, ratio, **details):
    """A ratio above 1 means that Quizwright is ahead."""
    device = pick_device()
    result = {
        "ours": ours,
        "peer": peer,
        "unit": unit,
        "ratio": ratio,
        **details,
        "machine": {
            "device": torch.cuda.get_device_name() if device.type == "cuda" else platform.machine(),
            "threads": torch.get_num_threads(),
            "dtype": str(pick_dtype(device)),
            "versions": {package: version(package) for package in ("torch", "transformers", "trl", "peft")},
        },
    }
    text = json.dumps(
        json.loads(json.dumps(result), parse_float=lambda number: float(f"{float(number):.4g}")), indent=2
    )
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    typer.echo(f"{name}: {text}")
