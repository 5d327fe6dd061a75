"""What a training will take. The rates come from `benchmarks/training.py`."""

from typing import NamedTuple

# Hours of frames for each hour of speech: the chunks with their cuts, and their four copies.
_WITH_CUTS, _COPIES = 1.3, 4
# Recognisers and background models learn from a sample of at most this many hours.
_SAMPLED_HOURS = 1.5


class _Rates(NamedTuple):
    """The first four are for an hour of frames. So many of the largest jobs may run at once."""

    sample_core_seconds: float
    core_seconds: float
    disk_gb: float
    job_memory_gb: float
    least_job_memory_gb: float
    large_jobs: int


_RATES = {
    "pretrained": _Rates(15, 33, 0.38, 0.03, 1.2, 1),
    "scratch": _Rates(50, 15, 0.26, 0.06, 0.5, 3),
}


def estimate(preset: str, speech_hours: float, copied: bool, cores: int, free_bytes: int) -> str:
    rates, hours = _RATES[preset], speech_hours * (_WITH_CUTS + _COPIES * copied)
    # A few jobs cannot be shared out, so more cores than this gain little.
    busy = min(cores, 8)
    seconds = 10 + (rates.sample_core_seconds * min(hours, _SAMPLED_HOURS) + rates.core_seconds * hours) / busy
    largest_job = max(rates.least_job_memory_gb, rates.job_memory_gb * hours)
    memory = 0.5 + 0.3 * cores + min(cores, rates.large_jobs) * largest_job
    return (
        f"Estimate for {cores} fast {'core' if cores == 1 else 'cores'}: {seconds / 60:.1f} minutes, "
        f"{memory:.1f} GB of memory, and {0.1 + rates.disk_gb * hours:.1f} GB of disk ({free_bytes / 1e9:.1f} free)."
    )
