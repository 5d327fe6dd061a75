"""Models of the acoustics: recognisers, and background models."""


STEP = Step(PLAN, "recogniser")

rule recogniser:
    """Train a phone recogniser, combine others into one, or import one."""
    input:
        source=STEP.made_by("source"),
        segments=STEP.made_by("segments"),
        features=STEP.made_by("features"),
        members=STEP.made_by("recogniser"),
        files=STEP.users_files(),
    output:
        recogniser=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    # On a cluster's node, all the cores that the job was given are its own.
    threads: STEP.threads(workflow.cores) if workflow.is_main_process else workflow.cores
    resources: mem_mb=8000
    priority: 2
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "ubm")

rule ubm:
    """Fit an extractor other than a bank, such as a background model, to a sample of the training speech."""
    input:
        segments=STEP.made_by("segments"),
        features=STEP.made_by("features"),
        recogniser=STEP.made_by("recogniser"),
        parent=STEP.made_by("ubm"),
        parent_counts=STEP.made_by("counts"),
        folds=STEP.made_by("folds"),
    output:
        extractor=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=8000
    priority: 2
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)
