"""Where each step's outputs lie. The rules take their patterns from here."""

import re

# The one target that is no experiment.
PAPERS = "papers"

OUTPUTS = {
    "corpus": "data/corpora/{name}",
    "segments": "data/segments/{name}",
    "features": "data/features/{name}",
    "kaldi_data": "data/kaldi/{name}",
    "source": "exp/shared/sources/{name}",
    "recogniser": "exp/shared/recognisers/{name}",
    "folds": "exp/shared/folds/{name}",
    "genders": "exp/shared/genders/{name}",
    "overlap": "exp/shared/overlap/{name}",
    "bank": "exp/shared/banks/{name}",
    "ubm": "exp/shared/ubms/{name}",
    "counts": "exp/shared/counts/{name}",
    "classifier": "exp/shared/classifiers/{name}",
    "backend": "exp/{experiment}/{system}/model",
    "parts": "exp/{experiment}/{system}/parts",
    "scores": "exp/{experiment}/{system}/scores/{corpus}",
    "results": "exp/{experiment}/results.tsv",
    "languages": "exp/{experiment}/languages.tsv",
    "comparisons": "exp/{experiment}/comparisons.tsv",
    "report": "exp/{experiment}/report.html",
    "typeset": "exp/{experiment}/report",
    "trials": "exp/{experiment}/trials",
    "archive_list": "exp/shared/archive-lists/{name}",
    "archive_shard": "exp/shared/archive-shards/{name}.tsv",
    "archive": "exp/archives/{name}.tsv",
    "papers": "exp/papers.md",
}


def log_pattern(step: str) -> str:
    """Where the logs of a step lie, with the wildcards of its output."""
    wildcards = re.findall(r"{\w+}", OUTPUTS[step])
    return f"exp/log/{step}/{'/'.join(wildcards) or 'tables'}.log"


def log_of(step: str, output: str) -> str:
    """The log of the job that makes an output."""
    wildcards = re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", OUTPUTS[step]), output)
    assert wildcards, output
    return log_pattern(step).format(**wildcards.groupdict())
