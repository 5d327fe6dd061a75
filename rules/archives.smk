"""The languages of an archive of recordings, in shards that many machines can share."""


STEP = Step(PLAN, "archive_list")

rule archive_list:
    """List an archive's recordings, and deal them into shards."""
    output:
        listing=directory(STEP.output),
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "archive_shard")

rule archive_shard:
    """Identify the recordings of one shard."""
    input:
        listing=STEP.made_by("archive_list"),
    output:
        table=STEP.output,
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)


STEP = Step(PLAN, "archive")

rule archive:
    """Join the shards' tables."""
    input:
        tables=STEP.made_by("archive_shard"),
    output:
        table=STEP.output,
    params: **STEP.params
    log: STEP.log
    resources: mem_mb=1000
    message: "{rule}: {output}"
    run: run_job(params, threads, resources)
