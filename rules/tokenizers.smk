"""Grammars, and the n-gram counts under them."""


STEP = Step(PLAN, "bank")

rule bank:
    """Derive a recogniser's grammars. TOPT, TALM and 4-grams learn from the counts of a parent bank."""
    input:
        recogniser=STEP.made_by("recogniser"),
        parent=STEP.made_by("bank"),
        parent_counts=STEP.made_by("counts"),
        folds=STEP.made_by("folds"),
    output:
        bank=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=8000
    priority: 1
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "counts")

rule counts:
    """Run an extractor over one shard of features: a bank counts n-grams, and the others sum frames."""
    input:
        features=STEP.made_by("features"),
        bank=STEP.made_by("bank"),
        ubm=STEP.made_by("ubm"),
    output:
        statistics=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=4000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)
