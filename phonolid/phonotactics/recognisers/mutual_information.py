"""The criterion of lattice-free maximum mutual information (MMI), against the free loop that a tokenizer decodes with.

It sums over all alignments of a transcript, so training needs no earlier recogniser. Staying in a state and leaving
it are equally likely, which gives all paths of one length one weight, but for their entries into phones.
"""

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints

# No likelihood is further below its frame's best, in nats, so that any transcript keeps some mass.
_DEEPEST = 15
# Smaller masses and posteriors would only make denormal numbers.
_LEAST_MASS, _LEAST_POSTERIOR = 1e-140, 1e-7


def transcript_posteriors(log_likelihoods: Floats, transcript: Ints) -> Floats:
    """The posterior of each `[frame, state, phone]` on the paths through a transcript, or zeros if there is none.

    Each silence of the transcript, which is phone 0, may be skipped.
    """
    return posteriors(_relative_to_best(log_likelihoods), transcript, False)[1]


def mmi_gradient(log_likelihoods: Floats, transcript: Ints) -> tuple[Floats, Floats]:
    """The `transcript_posteriors`, and the gradient of the transcript's negative log posterior in the scores."""
    likelihoods = _relative_to_best(log_likelihoods)
    _, wanted = posteriors(likelihoods, transcript, False)
    _, found = posteriors(likelihoods, np.arange(likelihoods.shape[2]), True)
    found -= wanted
    return wanted, found


def _relative_to_best(scores: Floats) -> Floats:
    return np.exp(np.maximum(scores - scores.max(axis=(1, 2), keepdims=True), -_DEEPEST))


@kernel
def posteriors(likelihoods: Floats, phones: Ints, loop: bool) -> tuple[float, Floats]:
    """The log likelihood of all paths, and the posterior of each `[frame, state, phone]`.

    The paths go through the HMMs of `phones` in any order if `loop`, and else in that order.
    """
    frames, size = len(likelihoods), len(phones)
    entry = 1 / likelihoods.shape[2]
    # All paths through a transcript enter its phones. Paying for them on the way would starve those that are ahead.
    entries = np.where((phones == 0) | loop, entry, 1.0)
    # `forward[t, state]` is the mass that reaches a state at frame t, before it emits.
    forward, mass, entering = np.empty((frames, 3, size)), np.zeros((3, size)), np.empty(size)
    log_total, scale = np.log(entry / entries).sum(), 1.0
    for t in range(frames):
        _pass_on(mass[2], 0.0 if t else 1.0, phones, loop, entering)
        entering *= entries
        total = 0.0
        for state in range(2, -1, -1):
            before = mass[state - 1] if state else entering
            for i in range(size):
                forward[t, state, i] = (mass[state, i] + before[i]) * scale
                mass[state, i] = forward[t, state, i] * likelihoods[t, state, np.uintp(phones[i])] + _LEAST_MASS
                total += mass[state, i]
        log_total -= np.log(scale)
        scale = 1 / total
    # The backward pass is the forward one on the reversed transcript.
    found, backward, reversed_phones = np.zeros_like(likelihoods), np.zeros((3, size)), phones[::-1].copy()
    joint = np.empty((3, size))
    scale = 1.0
    for t in range(frames - 1, -1, -1):
        _pass_on(backward[0] * entries[::-1], 0.0 if t < frames - 1 else 1.0, reversed_phones, loop, entering)
        total, joint_total = 0.0, 0.0
        for state in range(3):
            after = backward[state + 1] if state < 2 else entering
            for i in range(size):
                emission = likelihoods[t, state, np.uintp(reversed_phones[i])]
                backward[state, i] = (backward[state, i] + after[i]) * scale * emission + _LEAST_MASS
                joint[state, i] = backward[state, i] * forward[t, state, size - 1 - i]
                total += backward[state, i]
                joint_total += joint[state, i]
        if t == frames - 1:
            ending = (mass[2, ::-1] * entering).sum()
            if ending < _LEAST_MASS**0.9:
                return 0.0, found
            log_total += np.log(ending)
        scale = 1 / total
        for state in range(3):
            for i in range(size):
                if joint[state, i] > _LEAST_POSTERIOR * joint_total:
                    found[t, state, reversed_phones[i]] += joint[state, i] / joint_total
    return log_total, found


@kernel
def _pass_on(exits: Floats, starting: float, phones: Ints, loop: bool, entering: Floats) -> None:
    """Set the mass that enters each HMM, from that which `exits` each and that which is `starting`."""
    if loop:
        entering[:] = exits.sum() + starting
        return
    entering[0] = starting
    for i in range(1, len(phones)):
        entering[i] = exits[i - 1] + (entering[i - 1] if phones[i - 1] == 0 else 0)
