"""Time two blackjack sweeps, beside a peer if one is given. docs/performance.md has the method."""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import tomli_w

import cutcard
from benchmarks.timing import ratios, spread, time_cutcard

OUTPUTS = ["round_ev", "split_ev"]
RULES = {
    "decks": {"from": 1, "to": 8},
    "hit_soft_17": [False, True],
    "double": ["any", "9-11", "10-11"],
    "double_after_split": [False, True],
    "max_hands": [2, 3, 4],
    "resplit_aces": [False, True],
    "surrender": ["none", "late"],
    "blackjack_pays": [1.5, 1.2],
    "split_strategy": ["cdz-", "cdp1", "cdp"],
}


def write_jobs(folder: Path, shoe_count: int, rng: np.random.Generator) -> list[Path]:
    shoes: dict[tuple[int, ...], None] = {}
    while len(shoes) < shoe_count:
        shoes[tuple(rng.multivariate_hypergeometric([24] * 9 + [96], int(rng.integers(104, 313))))] = None
    np.savetxt(folder / "shoes.csv", list(shoes), "%d", ",", header="A,2,3,4,5,6,7,8,9,T", comments="")
    jobs: dict[Path, dict] = {folder / "shoes.toml": {"cases": "shoes.csv"}, folder / "rules.toml": {"sweep": RULES}}
    for path, cases in jobs.items():
        path.write_text(tomli_w.dumps({"game": "blackjack", "outputs": OUTPUTS} | cases))
    return list(jobs)


def run_peer(command: str, results: Path, sample_size: int, rng: np.random.Generator) -> tuple[float, float]:
    """From a random sample: the peer's seconds for all the cases, and its largest difference from `results`."""
    with cutcard.load(results) as tables:
        count = tables.sizes["case"]
        sample = tables.isel(case=np.sort(rng.choice(count, min(sample_size, count), replace=False))).load()
    fields = [sample[name].values for name in list(RULES)[1:]]
    lines = [
        " ".join(str(int(value) if isinstance(value, np.bool_) else value) for value in (*shoe, *rules))
        for shoe, *rules in zip(sample.shoe.values, *fields, strict=True)
    ]
    peer = subprocess.run(
        shlex.split(command), input="\n".join(lines) + "\n", stdout=subprocess.PIPE, text=True, check=True
    )
    answers = np.loadtxt(peer.stdout.splitlines(), ndmin=2)
    ours = np.column_stack([sample.round_ev, sample.split_ev.values.reshape(len(lines), -1)])
    return answers[:, 0].mean() * count, np.nanmax(np.abs(answers[:, 1:] - ours))


def measure(job: Path, options: argparse.Namespace, rng: np.random.Generator) -> None:
    output = job.with_suffix(".h5")
    cases = cutcard.run(job, output, backend=options.backend).cases  # also warms the compile cache
    one, many, warm_one, warm_many, peer = [], [], [], [], []
    # Taking turns spreads a shared machine's slow spells over all contenders.
    for _ in range(options.repeats):
        one.append(time_cutcard(job, output, options.backend, 1))
        many.append(time_cutcard(job, output, options.backend, options.threads))
        if options.peer:
            peer.append(run_peer(options.peer, output, options.sample, rng))
        warm_one.append(cutcard.run(job, output, backend=options.backend, threads=1).seconds)
        warm_many.append(cutcard.run(job, output, backend=options.backend, threads=options.threads).seconds)

    whole_one, whole_many = ([timing.seconds for timing in timings] for timings in (one, many))
    print(f"\n{job.stem}: {cases:,} cases; median (least to greatest) of {options.repeats}")
    for label, alone, together in (("whole process", whole_one, whole_many), ("warm cutcard.run", warm_one, warm_many)):
        print(f"  {label}, 1 thread: {spread(alone, ' s')}, {cases / np.median(alone):,.0f} cases a second")
        print(f"  {label}, {options.threads} threads: {spread(together, ' s')}, {spread(ratios(alone, together), 'x')}")
    print(f"  peak memory: {max(timing.peak_megabytes for timing in one + many):,.0f} MB")
    if peer:
        seconds, differences = zip(*peer, strict=True)
        print(f"  peer, scaled from {options.sample} cases each time: {spread(seconds, ' s', 0)}")
        print(f"  peer over the whole process on 1 thread: {spread(ratios(seconds, whole_one), 'x', 1)}")
        print(f"  largest difference from the peer: {max(differences):.1e}")


def measure_strategies(folder: Path, options: argparse.Namespace) -> None:
    shoes = {"count": options.shoes, "cards_left": {"from": 104, "to": 312}}
    times: dict[str, list[float]] = {strategy: [] for strategy in ("optimal", "total", "full_shoe")}
    for _ in range(options.repeats + 1):
        for strategy, own in times.items():
            job = {"game": "blackjack", "outputs": ["round_ev"], "shoes": shoes, "sweep": {"strategy": strategy}}
            summary = cutcard.run(job, folder / f"{strategy}.h5", backend=options.backend, threads=1)
            own.append(1000 * summary.seconds / options.shoes)
    print("\nround_ev for one random shoe, 1 thread, once the strategy is worked out")
    for strategy, own in times.items():
        print(f"  {strategy}: {spread(own[1:], ' ms')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="COMMAND", help="another solver, to time and to compare with")
    parser.add_argument("--backend", default="cpu", choices=["cuda", "cpu", "numpy"])
    parser.add_argument("--shoes", type=int, default=2000)
    parser.add_argument("--threads", type=int, default=2, help="to compare with one thread")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--sample", type=int, default=40, help="cases that the peer solves in each repeat")
    options = parser.parse_args()
    device = cutcard.solve("blackjack", backend=options.backend, outputs=["may_run_out"]).attrs["device"]
    print(f"cutcard {cutcard.__version__}, {options.backend} back end, {device}")
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for job in write_jobs(Path(folder), options.shoes, rng):
            measure(job, options, rng)
        measure_strategies(Path(folder), options)


if __name__ == "__main__":
    main()
