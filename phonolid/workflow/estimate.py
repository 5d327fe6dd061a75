"""What a training will take. The rates come from `benchmarks/training.py`, scaled by the encoders' sizes."""

from typing import NamedTuple

from phonolid.extractors.protocol import USUAL_SAMPLE_MINUTES

# Hours of frames for each hour of speech: the chunks with their cuts.
_WITH_CUTS = 1.3
# A few jobs cannot be shared out, so more cores than this gain little.
_MOST_BUSY_CORES = 8
# What any training takes, however little its data.
_BASE_SECONDS = 10
_BASE_MEMORY_GB = 0.5
_MEMORY_GB_A_CORE = 0.3


class _Rates(NamedTuple):
    """A preset's costs. The first four are for an hour of frames, and `large_jobs` of the largest may run at once."""

    sample_core_seconds: float
    core_seconds: float
    disk_gb: float
    job_memory_gb: float
    least_job_memory_gb: float
    large_jobs: int
    least_disk_gb: float


_RATES = {
    "pretrained": _Rates(15, 190, 0.98, 0.06, 1.6, 1, 1.0),
    "one-encoder": _Rates(15, 36, 0.38, 0.03, 1.2, 1, 0.2),
    "scratch": _Rates(50, 15, 0.26, 0.06, 0.5, 3, 0.1),
}


def estimate(preset: str, speech_hours: float, copies: int, cores: int, free_bytes: int) -> str:
    """A sentence on the time, memory and disk that a training will take, with so many copies of each chunk."""
    rates = _RATES[preset]
    hours = speech_hours * (_WITH_CUTS + copies)
    core_seconds = rates.sample_core_seconds * min(hours, USUAL_SAMPLE_MINUTES / 60) + rates.core_seconds * hours
    seconds = _BASE_SECONDS + core_seconds / min(cores, _MOST_BUSY_CORES)
    largest_job = max(rates.least_job_memory_gb, rates.job_memory_gb * hours)
    memory = _BASE_MEMORY_GB + _MEMORY_GB_A_CORE * cores + min(cores, rates.large_jobs) * largest_job
    disk = rates.least_disk_gb + rates.disk_gb * hours
    return (
        f"Estimate for {cores} fast {'core' if cores == 1 else 'cores'}: {seconds / 60:.1f} minutes, "
        f"{memory:.1f} GB of memory, and {disk:.1f} GB of disk ({free_bytes / 1e9:.1f} free)."
    )
