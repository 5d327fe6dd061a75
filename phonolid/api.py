"""The functions of the Python interface. Each imports what it needs when it is called."""

# The annotations name classes that are imported late, and `inspect.signature` would fail to evaluate them.
from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from phonolid.core.text import user_path
from phonolid.errors import OptionError, PhonolidError

if TYPE_CHECKING:
    from phonolid.evaluation.audit import Finding
    from phonolid.inference.answer import Answer
    from phonolid.inference.model import Audio, Model
    from phonolid.workflow.system_parts import Counts, Scores


def load(folder: str | os.PathLike[str]) -> Model:
    """Read a trained model, or "ready" or "ready-fast", as `Model.load` does.

    >>> phonolid.load("model").classes
    ('de', 'en', 'es')

    Raises:
        ModelError: The folder holds no model, a damaged one, or one of a later release.
    """
    from phonolid.inference.model import Model

    return Model.load(folder)


def identify(audio: Audio, rate: int | None = None, **options: Any) -> list[Answer]:
    """Tell the language of a recording with the ready model. The arguments are those of `Model.identify`.

    >>> phonolid.identify("call.wav")[0].language
    'de'

    The model is read once for the process. Its very first use downloads Whisper's weights.

    Raises:
        AudioError: The audio is missing or cannot be read.
        ModelError: The weights cannot be downloaded.
        OptionError: An option cannot be used.
    """
    return _ready_model().identify(audio, rate, **options)


def train(
    data: str | os.PathLike[str] | None,
    out: str | os.PathLike[str],
    *,
    preset: Literal["pretrained", "scratch"] = "pretrained",
    encoder: str | os.PathLike[str] | None = None,
    start_from: str | os.PathLike[str] | None = None,
    text: str | os.PathLike[str] | None = None,
    channel: int | None = None,
    allow_commands: bool = False,
    cores: int | None = None,
    quiet: bool = False,
    skip_faulty: bool = False,
) -> Model:
    """Train a model on labelled recordings, save it and return it. After an interruption, the same call resumes.

    >>> model = phonolid.train("recordings", "model")
    >>> round(model.held_out_accuracy, 2)
    0.93

    Args:
        data: A manifest, a folder with a subfolder for each language, or a Kaldi data directory. With `text`, it
            may be None.
        out: The model's folder. It must be new, empty, or hold a model, which is then replaced.
        preset: "pretrained" builds on Whisper's encoder, and "scratch" downloads no model.
        encoder: One Whisper model's hub name or folder. Default: base, and small where that is unsure.
        start_from: A model's folder, or "ready" or "ready-fast", to which the data's languages and speech are added.
            That needs none of its audio, and starts anew after an interruption.
        text: A folder with a plain text for each language that has no recordings, such as `de.txt`.
        channel: The channel of the recordings that name none. Default: each that has speech of its own.
        allow_commands: Run the commands in a Kaldi `wav.scp`.
        cores: Default: all that may be used.
        quiet: Print no summary of the data, warnings or estimate, and show progress only on a terminal.
        skip_faulty: Leave out and list the rows whose audio cannot be read or is a duplicate, and do not stop.

    Raises:
        MissingExtraError: The extra `recipe` is not installed, which `text` and the preset "scratch" need.
        ModelError: The model to start from cannot be read, or added to.
        OptionError: An option cannot be used.
        PhonolidError: The data has faults, which the message lists, or a step failed.
    """
    if os.name == "nt":
        raise PhonolidError("Training needs Linux or macOS. On Windows, use WSL.")
    from phonolid.workflow.presets import Method
    from phonolid.workflow.training import train_model

    _require_channel(channel)
    checkpoint, earlier = (None if name is None else os.fspath(name) for name in (encoder, start_from))
    recordings, texts = (None if name is None else user_path(name) for name in (data, text))
    method = Method(preset, checkpoint, earlier, texts)
    return train_model(recordings, user_path(out), method, channel, allow_commands, _cores(cores), quiet, skip_faulty)


def evaluate(
    model: Model | str | os.PathLike[str],
    data: str | os.PathLike[str],
    *,
    level: Literal["language", "dialect"] | None = None,
    channel: int | None = None,
    include_seen: bool = False,
    precision: float | None = None,
    out: str | os.PathLike[str] | None = None,
    allow_commands: bool = False,
    cores: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Measure a model on the `test` rows of labelled recordings, or on all if they have no split.

    >>> phonolid.evaluate("model", "other-recordings")["recall"]
    {'de': 97.1, 'en': 94.3, 'es': 91.4}

    Args:
        model: A model, or its folder.
        data: As for `train`, and so are `channel`, `allow_commands` and `cores`.
        level: As for `Model.identify`.
        include_seen: Count the rows that share a recording, speaker or call with the training, like any others.
        precision: A share of right answers, up to 1, for which the lowest threshold is found.
        out: A table to write, with a row for each recording.
        options: `languages`, `priors`, `min_confidence` and `max_seconds`, as for `Model.identify`.

    Returns:
        `results`, `recall`, `confusions`, `statuses`, `thresholds` and any `for_precision`, as `phonolid evaluate
        --json` prints them. Rows that were set apart have the same under `seen_in_training`.

    Raises:
        ModelError: The model cannot be read.
        OptionError: An option cannot be used.
        PhonolidError: The data has faults, which the message lists.
    """
    from phonolid.core.files import require_replaceable_table
    from phonolid.corpus.data import open_data
    from phonolid.evaluation.model_evaluation import Evaluation, evaluate_model
    from phonolid.inference.identifier import Options

    _require_channel(channel)
    if precision is not None and not 0 < precision <= 1:
        raise OptionError(f"precision: {precision!r} is not a share above 0 and up to 1, such as 0.98")
    table = None if out is None else user_path(out)
    if table:
        require_replaceable_table(table, "seen_in_training")
    evaluation = Evaluation(Options.checked(level=level, **options), include_seen, precision, table)
    loaded = load(model) if isinstance(model, str | os.PathLike) else model
    with open_data(user_path(data), channel, allow_commands) as listed:
        if not (rows := [row for row in listed if row.split in (None, "test")]):
            raise PhonolidError(f"{data}: no row has the split test")
        return evaluate_model(loaded, rows, evaluation, _cores(cores))


def audit(
    data: str | os.PathLike[str],
    *,
    model: Model | str | os.PathLike[str] = "ready-fast",
    level: Literal["language", "dialect"] | None = None,
    channel: int | None = None,
    allow_commands: bool = False,
    cores: int | None = None,
) -> list[Finding]:
    """Rank all rows of labelled recordings by how wrong their labels look, worst first.

    >>> worst = phonolid.audit("recordings")[0]
    >>> worst.path, worst.language, worst.suggested
    ('recordings/de/0172.wav', 'de', 'nl')

    Args:
        data: As for `train`, and so are `channel`, `allow_commands` and `cores`.
        model: The model that also learns each label from the other speakers. It must not have been trained on them.
        level: As for `Model.identify`.

    Raises:
        ModelError: The model cannot be read, or added to.
        PhonolidError: The data has faults, which the message lists.
    """
    from phonolid.corpus.data import open_data
    from phonolid.workflow.auditing import audit_rows

    _require_channel(channel)
    with open_data(user_path(data), channel, allow_commands) as rows:
        return audit_rows(load(model) if isinstance(model, str | os.PathLike) else model, rows, level, _cores(cores))


def counts(system: str | os.PathLike[str], corpus: str | None = None) -> Counts:
    """Load the n-gram counts of a system that the recipe made, with segment ids and n-gram names.

    >>> counts = phonolid.counts("exp/toy/topt")
    >>> counts.matrix.shape == (len(counts.segments.ids), len(counts.ngrams))
    True

    Args:
        system: Its folder.
        corpus: One of its experiment's test corpora. Default: all the training speech.

    Raises:
        OptionError: The experiment has no such test corpus.
        PhonolidError: The system is not finished, or counts no n-grams.
    """
    from phonolid.workflow.system_parts import read_counts

    return read_counts(user_path(system), corpus)


def held_out_scores(system: str | os.PathLike[str]) -> Scores:
    """Load the raw scores of a system's training segments, by classifiers that did not hear their speakers.

    >>> held_out = phonolid.held_out_scores("exp/toy/topt")
    >>> held_out.scores.shape == (len(held_out.segments.ids), len(held_out.streams), len(held_out.classes))
    True

    Raises:
        PhonolidError: The folder is not that of a finished system.
    """
    from phonolid.workflow.system_parts import read_held_out_scores

    return read_held_out_scores(user_path(system))


@cache
def _ready_model() -> Model:
    from phonolid.inference import ready
    from phonolid.inference.model import Model

    return ready.read_ready(Model, ready.DEFAULT)


def _cores(cores: int | None) -> int:
    from phonolid.core.parallel import usable_cores

    if cores is not None and not (isinstance(cores, int) and cores > 0):
        raise OptionError(f"cores: {cores!r} is not a whole number above 0")
    return cores or usable_cores()


def _require_channel(channel: int | None) -> None:
    if channel is not None and not (isinstance(channel, int) and channel >= 0):
        raise OptionError(f"channel: {channel!r} is not a number counted from 0")
