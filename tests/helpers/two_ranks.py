"""A script that starts two ranks once, for all of training/test_ranks.py."""

import sys
from pathlib import Path

import torch
from tiny import PAPERS_MODULES, training
from torch import nn

from elba_pl.cli.main import main as elba
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.ranks import own_part
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.settings.presets import merged
from elba_pl.storage.errors import ElbaError
from elba_pl.training import training as trainer
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.fit import fit
from elba_pl.training.job import Sources, build
from elba_pl.training.training import train

# Batches of 5 split unevenly. Some modules validate on 1 batch, and the listening E.T. on 3.
_SCHEDULE = {"batch_size": 5, "sample_steps": 4, "val_examples": 11}
_MODELS = {
    "literal_weights": {"evaluator": {"schedule": {"val_examples": 70}, "moments": 6}},
    "weights": {"planner": {"architecture": "progress", "progress": {"dropout": 0.0}}},
}
RECIPES = list(_MODELS)
LITERAL = RECIPES[0]


def settings(recipe, data, out, **changes):
    modules = merged({name: {"schedule": _SCHEDULE} for name in PAPERS_MODULES}, _MODELS[recipe])
    return training(recipe, data=data, out=out, precision="64-true", **merged(modules, changes))


class _Loss(nn.Module):
    def __init__(self, module):
        super().__init__()
        self.module = module

    def forward(self, batch):
        return self.module.loss(batch)


def gradients(job, examples):
    """The loss and gradients of a batch, with neither dropout nor batch statistics."""
    module = job.module
    module.network.eval()
    model = _Loss(module)
    if ranks.world_size() > 1:
        model = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)
    loss = model(job.data.collate(own_part(examples)))
    loss.backward()
    found = {name: p.grad for name, p in module.named_parameters() if p.grad is not None}
    return {"loss": torch.stack(ranks.gather(loss.detach())).mean(), **found}


def first_gradients(data, out):
    """For what cannot be compared by its trained weights, and for the contrastive loss."""
    padded = {"model": {"quirks": {"padded_loss": True}}}
    cases = {
        "E.T.": ("actioner", {}),
        "E.T., padded loss": ("actioner", {"actioner": padded}),
        "Evaluator": ("evaluator", {}),
        "tracking Planner": ("planner", {"planner": {"architecture": "tracking"}}),
    }
    found = {}
    for case, (name, changes) in cases.items():
        job = build(
            name, Sources(Corpus(data), settings(LITERAL, data, out, **changes), Bundle(out))
        )
        examples = job.data.train_examples
        found[case] = gradients(job, [*examples[:6], examples[0]])  # a copy on the same rank
        job.module.zero_grad()
        found[f"{case}, again"] = gradients(job, [*examples[:5], examples[0]])  # and on the other
    return found


def batches(data, out):
    """Of a pass and more, for a batch size that leaves one example over."""
    job = build("planner", Sources(Corpus(data), settings(LITERAL, data, out), Bundle(out)))
    job.data.train_examples = list(range(11))
    job.data.length = lambda example: 0
    job.data.schedule = type(job.data.schedule)(steps=4, epochs=1, batch_size=5)
    return list(job.data.train_dataloader())


def complaint(config):
    try:
        train(config, ["generator"])
    except ElbaError as error:
        return str(error)


def main(data, out):
    flags = ["--preset", "tiny", "--data", str(data), "--out", str(out / "command")]
    assert elba(["train", "actioner", *flags, "--devices", "2", "--precision", "bf16-mixed"]) == 0
    trainer.tidy = lambda *_: None  # the tests need the rounds
    writers, save = [], Bundle.save_weights
    Bundle.save_weights = lambda *arguments: (writers.append(arguments[1]), save(*arguments))
    for recipe in RECIPES:
        train(settings(recipe, data, out / recipe), PAPERS_MODULES)
    found = {"gradients": first_gradients(data, out / LITERAL), "batches": batches(data, out)}
    other = {"schedule": {"seed": 1}}
    found["other"] = complaint(settings(LITERAL, data, out / LITERAL, generator=other))
    small = {"schedule": {"batch_size": 1}}
    found["small"] = complaint(settings(LITERAL, data, out / "small", generator=small))
    job = build("generator", Sources(Corpus(data), settings(LITERAL, data, out), Bundle(out)))
    job.module.network.unused = nn.Parameter(torch.ones(1))
    fit(Bundle(out / "unused"), "generator", job)
    if ranks.rank() == 1:
        loss = GeneratorModule.loss
        GeneratorModule.loss = lambda module, batch: loss(module, batch) * torch.nan
    found["nan"] = complaint(settings(LITERAL, data, out / "nan"))
    torch.save(found | {"written": writers}, out / f"{ranks.rank()}.pt")
    ranks.barrier()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
