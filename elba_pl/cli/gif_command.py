"""`elba gif`"""

from collections.abc import Sequence
from pathlib import Path

from elba_pl.cli.parser import command_parser, underscored
from elba_pl.storage.errors import ElbaError


def gif(argv: Sequence[str]) -> int:
    """Replay one episode of a run in the twin, and write it as a captioned GIF."""
    parser = command_parser("gif", gif.__doc__)
    parser.add_argument("run", type=Path, help="A folder that `elba eval` or `elba chat` wrote.")
    parser.add_argument(
        "--episode", type=str, help="Its instance_id. A run of one episode needs none."
    )
    parser.add_argument("--out", type=Path, required=True, help="The GIF file.")
    parser.add_argument(
        "--data", type=Path | None, help="The run's dataset folder, if it has moved since."
    )
    arguments = parser.parse_args(underscored(argv))
    if arguments.out.suffix.lower() != ".gif" or arguments.out.is_dir():
        raise ElbaError(f"--out is {arguments.out}. Name a file that ends in .gif.")

    from elba_pl.report.viewer.gif import write_gif

    write_gif(arguments.run, arguments.data, arguments.episode, arguments.out)
    print(f"{arguments.out}: {arguments.out.stat().st_size // 1000} kB")
    return 0
