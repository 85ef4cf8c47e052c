"""The example jobs that come with cutcard."""

from importlib.resources import files

from cutcard.solver.core.errors import InputError, show, suggest


def example_names() -> list[str]:
    return sorted(
        entry.name.removesuffix(".toml") for entry in files(__name__).iterdir() if entry.name.endswith(".toml")
    )


def example_text(name: str) -> str:
    if name not in example_names():
        raise InputError(f"there is no example {show(name)}. {suggest(name, example_names())}")
    return files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8")
