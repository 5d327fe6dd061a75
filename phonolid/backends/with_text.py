"""The back end of a model that has learned some of its classes from text alone."""

from typing import Literal

from scipy.special import log_softmax, logsumexp

from phonolid.backends.calibration import Calibration
from phonolid.backends.kinds import AnyBackend
from phonolid.backends.protocol import Backend
from phonolid.core.records import Floats


class WithText(Backend):
    """Two stages, since only the n-grams know the classes from text, which come last.

    The calibration of the `ngrams`, whose scores are the stream numbered `stream`, sets those classes against the
    ones that were heard. The back end `heard` then shares out what the latter got, with all of the streams.
    """

    kind: Literal["with-text"] = "with-text"
    heard: AnyBackend
    ngrams: Calibration
    stream: int

    @property
    def classes(self) -> int:
        return self.ngrams.classes

    @property
    def heard_classes(self) -> int:
        return self.heard.classes

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        log_likelihoods = self.ngrams.apply(scores[:, [self.stream]], seconds)
        shares = log_softmax(self.heard.apply(scores[:, :, : self.heard_classes], seconds), axis=1)
        of_heard = log_likelihoods[:, : self.heard_classes]
        of_heard[:] = shares + logsumexp(of_heard, axis=1, keepdims=True)
        return log_likelihoods

    def stream_scales(self, seconds: Floats) -> Floats:
        return self.heard.stream_scales(seconds)

    def scales_between(self, contrast: Floats, seconds: float) -> Floats:
        scales = super().scales_between(contrast, seconds)
        if contrast[self.heard_classes :].any():
            scales[:] = 0
            (scales[self.stream],) = self.ngrams.scales_between(contrast, seconds)
        return scales
