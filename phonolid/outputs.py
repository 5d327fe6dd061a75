"""Where each step's outputs lie. The rules take their patterns from here."""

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
    "scores": "exp/{experiment}/{system}/scores/{corpus}",
    "results": "exp/{experiment}/results.tsv",
    "languages": "exp/{experiment}/languages.tsv",
    "comparisons": "exp/{experiment}/comparisons.tsv",
    "report": "exp/{experiment}/report.html",
    "trials": "exp/{experiment}/trials",
    "papers": "exp/papers.md",
}
