"""Commands in processes of their own, forked from a server that has done the slow imports."""

import multiprocessing
import os
import runpy
import sys
from unittest.mock import patch

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["elba_pl.cli.main", "elba_pl.evaluation.evaluate", "elba_pl.paper_agent.recipes"]
)


def launch(program, *words, output=None, **variables):
    """Start a module, as `python -m` would, or a script. Its stdout goes to the file `output`."""
    with patch.dict(os.environ, OMP_NUM_THREADS="1", CUDA_VISIBLE_DEVICES=""):
        arguments = [program, *map(str, words)], os.environ | variables, output
        (process := _CONTEXT.Process(target=_run, args=arguments)).start()
    return process


def status(process):
    """Wait for a process that was launched, and return its exit status."""
    process.join(900)
    process.kill()  # if it hangs
    return process.exitcode


def _run(argv, environment, output):
    os.environ.clear()
    os.environ.update(environment)
    if output:
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    sys.argv = argv
    if argv[0].endswith(".py"):
        runpy.run_path(argv[0], run_name="__main__")
    else:
        runpy.run_module(argv[0], run_name="__main__", alter_sys=True)
