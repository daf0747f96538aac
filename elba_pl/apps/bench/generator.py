"""The QA Generator, the largest phase of a cold Table 2, against this machine's limit."""

import time
from collections.abc import Callable

import torch
from torch.utils.flop_counter import FlopCounterMode

from elba_pl.apps.bench.finding import Finding, Report
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.learning.adapters import merge_adapters
from elba_pl.learning.batches import spread
from elba_pl.oracle.reference import RecordedPlanner
from elba_pl.paper_agent.generator.candidates import CandidateExtractor
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.training.bundle.reference import source_of

_INSTANCES, _SIDE = 24, 1024


def bench_generator(config: EvalConfig, corpus: Corpus) -> Report:
    """`config.cache` must be `none`, so that nothing is remembered."""
    instances = spread(corpus.instances(config.split).instances, config.limit or _INSTANCES)
    briefings, extractor = list(map(briefing_of, instances)), CandidateExtractor()
    plans = zip(briefings, RecordedPlanner(instances).plan(briefings), strict=True)
    requests = [(each, answer.text) for each, plan in plans for answer in extractor.answers(plan)]
    models = Models(corpus, config)
    models.require(["generator"])
    network = models.trained_generator.eval()
    network.generate(requests[:1])  # packs its weights
    spent = _cpu_seconds(lambda: network.generate(requests)) / len(requests)
    square = torch.ones(_SIDE, _SIDE)
    rate = 2 * _SIDE**3 / min(_cpu_seconds(lambda: square @ square) for _ in range(20))
    unpacked = source_of(models.bundle, "generator").load("generator", GeneratorModule).network
    merge_adapters(unpacked)
    with FlopCounterMode(display=False) as counter:  # it would miss packed products
        unpacked.generate(requests)
    floor = counter.get_total_flops() / len(requests) / rate
    return Report(
        f"{len(requests)} questions about the recorded plans of {len(instances)} instances of "
        f"{corpus.kind} games, in CPU time",
        [
            Finding("generator_ms", "A question", 1e3 * spent, "ms"),
            Finding("generator_gflops", "One large fp32 product", rate / 1e9, "GFLOP/s"),
            Finding("generator_floor_ms", "A question's products at that rate", 1e3 * floor, "ms"),
            Finding("generator_over_floor", "Time over that floor", spent / floor, "×"),
        ],
    )


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
