"""A progress bar for work that turns out to be slow."""

import time
from collections.abc import Iterable

_PATIENCE_SECONDS = 2.0


def with_progress(counts: Iterable[int], total: int, unit: str = "resamples") -> None:
    """Run through the growing `counts`. Quick work shows nothing and does not import tqdm."""
    counts = iter(counts)
    started = time.monotonic()
    for count in counts:
        if count < total and time.monotonic() - started > _PATIENCE_SECONDS:
            from tqdm.auto import tqdm

            with tqdm(total=total, initial=count, unit=f" {unit}", leave=False) as bar:
                for later in counts:
                    bar.update(later - bar.n)
