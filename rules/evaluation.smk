"""Scores, error rates and the report."""


STEP = Step(PLAN, "scores")

rule scores:
    """Score one test corpus with a system's model."""
    input:
        model=STEP.made_by("backend"),
        statistics=STEP.made_by("counts"),
        segments=STEP.made_by("segments"),
        checked=STEP.made_by("overlap"),
    output:
        scores=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=8000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "results")

rule results:
    """Tabulate accuracy, EER, Cavg and Cllr for each system, test and duration."""
    input:
        scores=STEP.made_by("scores"),
    output:
        table=STEP.output,
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "languages")

rule languages:
    """Break the errors down by language and dialect."""
    input:
        scores=STEP.made_by("scores"),
    output:
        table=STEP.output,
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "comparisons")

rule comparisons:
    """Test systems against their baselines, on paired draws of speakers."""
    input:
        scores=STEP.made_by("scores"),
    output:
        table=STEP.output,
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "report")

rule report:
    """Write an experiment's tables and figures as one web page."""
    input:
        models=STEP.made_by("backend"),
        scores=STEP.made_by("scores"),
        results=STEP.made_by("results"),
        comparisons=STEP.made_by("comparisons"),
    output:
        page=STEP.output,
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=8000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "typeset")

rule typeset:
    """Write each of the report's tables as LaTeX, and each of its figures as PDF with its points."""
    input:
        models=STEP.made_by("backend"),
        scores=STEP.made_by("scores"),
        results=STEP.made_by("results"),
        comparisons=STEP.made_by("comparisons"),
    output:
        files=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=8000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "trials")

rule trials:
    """Write every system's scores in NIST's trial format."""
    input:
        scores=STEP.made_by("scores"),
    output:
        trials=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "papers")

rule papers:
    """Write the papers' tables again, with our figures beside the published ones."""
    input:
        scores=STEP.made_by("scores"),
    output:
        tables=STEP.output,
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=4000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)
