"""From manifests to features. The checks come first, so that bad input stops a run early."""


STEP = Step(PLAN, "corpus")

rule corpus:
    """Run a corpus's importer, which writes its manifest."""
    output:
        manifest=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    priority: 3
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "segments")

rule segments:
    """Check the rows of one use against their audio, and cut those for training into chunks, cuts and copies."""
    input:
        manifest=STEP.made_by("corpus"),
    output:
        segments=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    threads: STEP.threads(workflow.cores)
    resources: mem_mb=4000
    priority: 3
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "folds")

rule folds:
    """Deal the training speakers into the folds that all of an experiment's systems share."""
    input:
        segments=STEP.made_by("segments"),
    output:
        folds=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    priority: 3
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "overlap")

rule overlap:
    """Refuse a test that shares a speaker, call or recording with any training."""
    input:
        segments=STEP.made_by("segments"),
    output:
        checked=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    priority: 3
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "source")

rule source:
    """Prepare a frame source and its speech detector. An encoder is downloaded and converted here."""
    input:
        files=STEP.users_files(),
    output:
        source=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=4000
    priority: 3
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "features")

rule features:
    """Run a frame source over one shard of segments."""
    input:
        segments=STEP.made_by("segments"),
        source=STEP.made_by("source"),
        trained_source=STEP.made_by("recogniser"),
    output:
        features=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    priority: 1
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "kaldi_data")

rule kaldi_data:
    """Describe segments and their features as Kaldi data directories."""
    input:
        segments=STEP.made_by("segments"),
        features=STEP.made_by("features"),
    output:
        directories=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "genders")

rule genders:
    """Take each training segment's gender from its manifest, or estimate it from the pitch."""
    input:
        segments=STEP.made_by("segments"),
    output:
        genders=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)
