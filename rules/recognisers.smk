"""Models of the acoustics: recognisers, and background models."""


rule recogniser:
    input: inputs("recogniser")
    output: directory(OUTPUTS["recogniser"])
    params: **params("recogniser")
    log: "exp/log/recogniser/{name}.log"
    # A quarter of the cores, so that several train at once. On a cluster's node, all that the job was given are its own.
    threads: min(8, max(1, workflow.cores // 4) if workflow.is_main_process else workflow.cores)
    resources: mem_mb=8000
    priority: 2
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule ubm:
    input: inputs("ubm")
    output: directory(OUTPUTS["ubm"])
    params: **params("ubm")
    log: "exp/log/ubm/{name}.log"
    threads: 1
    resources: mem_mb=8000
    priority: 2
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)
