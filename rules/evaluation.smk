"""Scores, error rates and the report."""


rule scores:
    input: inputs("scores")
    output: directory(OUTPUTS["scores"])
    params: **params("scores")
    log: "exp/log/scores/{experiment}/{system}/{corpus}.log"
    threads: 1
    resources: mem_mb=8000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule results:
    input: inputs("results")
    output: OUTPUTS["results"]
    params: **params("results")
    log: "exp/log/results/{experiment}.log"
    threads: 1
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule languages:
    input: inputs("languages")
    output: OUTPUTS["languages"]
    params: **params("languages")
    log: "exp/log/languages/{experiment}.log"
    threads: 1
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule comparisons:
    input: inputs("comparisons")
    output: OUTPUTS["comparisons"]
    params: **params("comparisons")
    log: "exp/log/comparisons/{experiment}.log"
    threads: 1
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule report:
    input: inputs("report")
    output: OUTPUTS["report"]
    params: **params("report")
    log: "exp/log/report/{experiment}.log"
    threads: 1
    resources: mem_mb=8000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule trials:
    input: inputs("trials")
    output: directory(OUTPUTS["trials"])
    params: **params("trials")
    log: "exp/log/trials/{experiment}.log"
    threads: 1
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule papers:
    input: lambda wildcards: outputs(PAPERS)(wildcards) and inputs("papers")(wildcards)
    output: OUTPUTS["papers"]
    params: **params("papers")
    log: "exp/log/papers/tables.log"
    threads: 1
    resources: mem_mb=4000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)
