"""What the fork server imports before it starts any job. Most jobs take less time than these imports would."""

import importlib
import os
from contextlib import suppress

from phonolid.core.blas import ONE_THREAD

_MODULES = ("phonolid.workflow.plan", "scipy.signal", "sklearn.cluster", "sklearn.linear_model")


def _preload() -> None:
    os.environ.update(ONE_THREAD)
    for name in (*_MODULES, "phonolid.workflow.job_process"):
        importlib.import_module(name)
    from phonolid.config.schema import Config
    from phonolid.core.kinds import records_within
    from phonolid.features.mel import kaldi_mel_filters

    # This imports every kind, and numba sets itself up at the first call of any kernel.
    records_within(Config)
    kaldi_mel_filters(8000, 23, 120)


# An interruption reaches the process that asked for the job too, which then reports it.
with suppress(KeyboardInterrupt):
    _preload()
