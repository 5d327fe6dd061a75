"""The migration of a model from format 1 to format 2.

Format 1 held whole settings, and left the speech detector and some constants to the code. Their values stand here
and in `format_1.npz`, and must never follow later changes. Arrays keep their names.
"""

from pathlib import Path
from typing import Any

from phonolid.audio.speech.learned import read_layers

Fields = dict[str, Any]

_DEFAULT_DETECTOR = {"kind": "learned", "margin_frames": 10}


def migrate(model: Fields) -> Fields:
    """The fields of a model in format 2, from those in format 1."""
    wanted = [source.get("mfcc", source)["speech"] for source in model["sources"]]
    detectors: list[Fields] = []
    for detector in (*wanted, _DEFAULT_DETECTOR):
        if detector not in detectors:
            detectors.append(detector)
    return {
        "classes": model["classes"],
        "speech_detectors": list(map(_detector, detectors)),
        "detector_for_channels": detectors.index(_DEFAULT_DETECTOR),
        "front_ends": [
            {"speech_detector": detectors.index(detector), "source": _source(source)}
            for detector, source in zip(wanted, model["sources"], strict=True)
        ],
        "branches": list(map(_branch, model["branches"])),
        "backend": _backend(model["backend"]),
        "out_of_set": model["rejection"] and _renamed(model["rejection"], seconds="seconds_range"),
        "held_out_accuracy": model["held_out_accuracy"],
        "held_out_interval": model.get("held_out_interval"),
        "no_better_than_chance": model.get("no_better_than_chance", False),
        "provenance": {"version": "0.1.0"},
        "training_fingerprints": None,
    }


def _renamed(fields: Fields, **new_names: str) -> Fields:
    return {new_names.get(name, name): value for name, value in fields.items()}


def _without(fields: Fields, *names: str) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}


def _detector(detector: Fields) -> Fields:
    if detector["kind"] != "learned":
        return detector
    return detector | {
        "layers": read_layers(Path(__file__).with_suffix(".npz")),
        "smoothing_steps": 5,
        "lowest_log_odds": -1.5,
        "evidence_needed": [[1, 8], [2, 18], [5, 32]],
        "near_steps": 15,
    }


def _source(source: Fields) -> Fields:
    source = _without(source, "speech")
    if source["kind"] == "mfcc":
        normalisation = {"normalise_variance": source["normalise"] == "mean-variance"}
        return _renamed(_without(source, "normalise"), energy="log_energy") | normalisation
    if source["kind"] == "encoder":
        return _renamed(_without(source, "layout"), bands="mel_bands") | {
            "checkpoint": None,
            "width": source["layout"]["width"],
            "quantisation_step": source["layout"]["grid"],
            "rms_level": 0.07,
        }
    if source["kind"] == "bottleneck":
        return source | {"mfcc": _source(source["mfcc"]), "context": list(range(-15, 16, 3))}
    return source


def _branch(branch: Fields) -> Fields:
    return {
        "front_ends": branch["sources"],
        "extractors": list(map(_extractor, branch["extractors"])),
        "classifier": _classifier(branch["classifier"]),
    }


def _extractor(extractor: Fields) -> Fields:
    if extractor["kind"] == "bank":
        return _bank(extractor)
    if extractor["kind"] == "duration":
        return {"kind": "duration", "recogniser": _recogniser(extractor["recogniser"]), "gmms": extractor["mixtures"]}
    if extractor["kind"] == "ubm":
        deltas = extractor["settings"]["deltas"]
        return {
            "kind": "ubm",
            "shifted_deltas": deltas if isinstance(deltas, dict) else None,
            "centred": deltas == "centred",
            "gmm": _without(extractor, "kind", "settings"),
            "acoustic_scale": extractor["settings"]["acoustic_scale"],
        }
    return extractor


def _bank(bank: Fields) -> Fields:
    settings = bank["settings"]
    order = settings["grammars"].get("grammar_order", 1)
    return {
        "kind": "bank",
        "recogniser": _recogniser(bank["recogniser"]),
        "grammars": [_renamed(grammar, listed="four_grams") | {"order": order} for grammar in bank["grammars"]],
        "counter": _without(settings["counts"], "acoustic_scale"),
        "acoustic_scale": settings["counts"]["acoustic_scale"] or bank["recogniser"]["acoustic_scale"],
        "count_order": settings["count_order"],
        "least_count": settings["prune"],
        "window_seconds": 60,
    }


def _recogniser(recogniser: Fields) -> Fields:
    projection = recogniser["projection"] and _renamed(recogniser["projection"], matrix="weights", offset="biases")
    renamed = _renamed(_without(recogniser, "kind"), stay="self_loops", gaussians="emission_weights")
    return renamed | {"projection": projection}


def _classifier(classifier: Fields) -> Fields:
    if classifier["kind"] == "supervector":
        return classifier | {"relevance": 8}
    if classifier["kind"] != "vsm":
        return classifier
    settings = classifier["settings"]
    return {
        "kind": "vsm",
        "per_tokenizer": settings["svm_per"] == "tokenizer",
        "pairwise": settings["pairwise"],
        "svm_sets": [_svm_set(hyperplanes, settings) for hyperplanes in classifier["hyperplanes"]],
    }


def _svm_set(hyperplanes: Fields, settings: Fields) -> Fields:
    feedback = None
    if references := hyperplanes["references"]:
        feedback = _renamed(references, numbers="reference_numbers") | {
            "relevant": settings["feedback"]["relevant"],
            "relevant_weight": settings["feedback"]["weight"],
            "irrelevant": settings["feedback"].get("irrelevant", 0),
            "irrelevant_weight": settings["feedback"].get("irrelevant_weight", 0),
        }
    weighting = _without(settings["weighting"], "rarity") | {"scales": hyperplanes["scales"]}
    return _without(hyperplanes, "scales", "references") | {"weighting": weighting, "feedback": feedback}


def _backend(backend: Fields) -> Fields:
    if backend["kind"] == "stacked":
        return backend | {"members": list(map(_backend, backend["members"])), "top": _backend(backend["top"])}
    if backend["kind"] == "gmm":
        return backend | {name: _backend(backend[name]) for name in ("calibration", "nearest_linear")}
    return _renamed(backend, seconds="seconds_range")
