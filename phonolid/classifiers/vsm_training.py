"""Training the SVMs of the vector space model, with feature selection and relevance feedback."""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_matrix

from phonolid.classifiers.protocol import Classifier, ClassifierSettings, TrainingSet
from phonolid.classifiers.vsm import SvmSet, Vsm, split_counts
from phonolid.core.records import Ints
from phonolid.core.statistics import Statistics
from phonolid.phonotactics.vectors.feedback_training import FeedbackSettings
from phonolid.phonotactics.vectors.selection import PcaSettings, Selection
from phonolid.phonotactics.vectors.svm import SvmSettings
from phonolid.phonotactics.vectors.weighting import WeightingSettings


class VsmSettings(ClassifierSettings):
    """The settings of the vector space model."""

    kind: Literal["vsm"] = "vsm"
    weighting: WeightingSettings = WeightingSettings()
    svm: SvmSettings = SvmSettings()
    svm_per: Literal["system", "recogniser", "tokenizer"] = Field(
        default="recogniser", description="What one set of SVMs sees. Smaller parts need less memory."
    )
    pairwise: bool = Field(default=False, description="An SVM for each pair of classes, not each against the rest.")
    selection: Selection | None = Field(default=None, description="Feature selection, for each set of SVMs.")
    feedback: FeedbackSettings | None = Field(default=None, description="Relevance feedback.")

    @property
    def needs_dev_rows(self) -> bool:
        return self.feedback is not None and self.feedback.drawn_from == "dev"

    def fit(self, training: TrainingSet) -> Vsm:
        per_tokenizer = self.svm_per == "tokenizer"
        svm_sets = (
            self._fit_set(counts, training.labels) for counts in split_counts(training.statistics, per_tokenizer)
        )
        return Vsm(per_tokenizer=per_tokenizer, pairwise=self.pairwise, svm_sets=tuple(svm_sets))

    def with_dev_rows(self, classifier: Classifier, dev: TrainingSet) -> Vsm:
        """The same SVMs, with the references of their feedback drawn from these segments."""
        assert isinstance(classifier, Vsm) and self.feedback
        svm_sets = (
            svms.replaced(feedback=self.feedback.fit(svms.vectors(counts), dev.labels, svms.weights))
            for svms, counts in classifier.parts(dev.statistics)
        )
        return classifier.replaced(svm_sets=tuple(svm_sets))

    def _fit_set(self, counts: Statistics, labels: Ints) -> SvmSet:
        train = self.svm.fit_pairs if self.pairwise else self.svm.fit
        weighting, columns = self.weighting.fit(counts), None
        vectors = weighting.apply(counts)
        if isinstance(self.selection, PcaSettings):
            columns, (mean, axes, _) = self.selection.fit(counts, vectors)
            vectors = vectors[:, columns]
            weights, biases = train(csr_matrix(vectors @ axes - mean @ axes), labels)
            weights, biases = axes @ weights, biases - mean @ axes @ weights
        else:
            if self.selection:
                scales = weighting.scales
                columns = self.selection.choose(counts, vectors, labels, self.svm, np.flatnonzero(scales))
                # What is dropped must not count in a vector's length either.
                weighting = weighting.replaced(scales=scales * np.isin(np.arange(len(scales)), columns))
                vectors = weighting.apply(counts)[:, columns]
            weights, biases = train(vectors, labels)
        feedback = self.feedback.fit(vectors, labels, weights) if self.feedback and not self.needs_dev_rows else None
        return SvmSet(weighting=weighting, columns=columns, weights=weights, biases=biases, feedback=feedback)
