"""Live calls: how soon an answer is sure, how often it is then wrong, and how many calls one core keeps up with."""

import argparse
import itertools
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks.by_source import rows_by_source
from benchmarks.speech import RATE, SPEECH, read_clip, shuffled
from phonolid import Model
from phonolid.core.records import Floats
from phonolid.inference.answer import LiveAnswer

_PAUSE_SECONDS = 0.4
# No answer is ever sure at this, so that every second is worked on in full.
_NO_ERRORS = 1e-300


def calls(speech: Path, split: str, seconds: float) -> Iterator[tuple[str, Floats]]:
    """Each language's prompts in a random order, joined into calls of about so many seconds. None is used twice."""
    by_language = defaultdict(list)
    for row in shuffled(rows_by_source(speech / "field.tsv")["prompts"]):
        if row.split == split:
            by_language[row.language].append(np.pad(read_clip(row.path).at(RATE), (0, round(_PAUSE_SECONDS * RATE))))
    for language, prompts in sorted(by_language.items()):
        call_of_prompt = np.cumsum([0, *map(len, prompts[:-1])]) // (seconds * RATE)
        for call in np.unique(call_of_prompt):
            yield language, np.concatenate(list(itertools.compress(prompts, call_of_prompt == call)))


def first_sure(model: Model, samples: Floats, languages: Sequence[str], error_rate: float) -> LiveAnswer | None:
    stream = model.stream(RATE, languages=languages, error_rate=error_rate)
    return next((answers[0] for answers in stream.updates(samples) if answers[0].sure), None)


def calls_a_core(model: Model, audio: Sequence[Floats]) -> float:
    """Seconds of audio for each second of the processor."""
    model.stream(RATE).push(audio[0])
    started = time.process_time()
    for samples in audio:
        model.stream(RATE, error_rate=_NO_ERRORS).push(samples)
    return sum(len(samples) // RATE for samples in audio) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", default="ready")
    parser.add_argument("--timed-model", default="ready-fast")
    parser.add_argument("--seconds", type=float, default=10, help="of each call")
    parser.add_argument("--error-rate", type=float, default=0.02)
    options = parser.parse_args()
    joined = list(calls(options.speech, options.split, options.seconds))
    languages, model = sorted({language for language, _ in joined}), Model.load(options.model)
    answers = [first_sure(model, samples, languages, options.error_rate) for _, samples in joined]
    sure = [(answer, language) for answer, (language, _) in zip(answers, joined, strict=True) if answer]
    # A call that never gets sure counts as the longest.
    speech_seconds = [answer.speech_seconds if answer else np.inf for answer in answers]
    lines = [
        ("Calls", len(joined)),
        ("That get sure", len(sure)),
        ("Wrong when first sure", sum(answer.language != language for answer, language in sure)),
        ("Median seconds of speech until sure", np.median(speech_seconds)),
    ]
    timed = [samples for _, samples in joined[:: 1 + len(joined) // 12]]
    lines.append(("Calls that one core keeps up with", calls_a_core(Model.load(options.timed_model), timed)))
    print(tabulate(lines, tablefmt="github", floatfmt=".3g"))


if __name__ == "__main__":
    main()
