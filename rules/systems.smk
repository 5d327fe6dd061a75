"""Classifiers and back ends."""


STEP = Step(PLAN, "classifier")

rule classifier:
    """Train a classifier, and score each training segment with one that never saw its speaker."""
    input:
        statistics=STEP.made_by("counts"),
        folds=STEP.made_by("folds"),
        genders=STEP.made_by("genders"),
    output:
        classifier=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=16000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "backend")

rule backend:
    """Calibrate and fuse the held-out scores, and gather a system's parts into a model."""
    input:
        classifiers=STEP.made_by("classifier"),
        folds=STEP.made_by("folds"),
        sources=STEP.made_by("source"),
        trained_sources=STEP.made_by("recogniser"),
        banks=STEP.made_by("bank"),
        ubms=STEP.made_by("ubm"),
    output:
        model=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=4000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "parts")

rule parts:
    """Link a system's folder to its recognisers, banks and classifiers, and list its tokenizers' phones."""
    input:
        classifiers=STEP.made_by("classifier"),
        recognisers=STEP.made_by("recogniser"),
        banks=STEP.made_by("bank"),
        ubms=STEP.made_by("ubm"),
        statistics=STEP.made_by("counts"),
        segments=STEP.made_by("segments"),
        folds=STEP.made_by("folds"),
    output:
        links=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)
