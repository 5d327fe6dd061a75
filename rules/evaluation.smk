"""Scores and error rates."""


rule scores:
    input: inputs("scores")
    output: directory(OUTPUTS["scores"])
    params: **params("scores")
    log: "exp/log/scores/{experiment}/{system}/{corpus}.log"
    threads: 1
    resources: mem_mb=8000
    message: "{rule}: {output}"
    shell: RUN


rule results:
    input: inputs("results")
    output: OUTPUTS["results"]
    params: **params("results")
    log: "exp/log/results/{experiment}.log"
    threads: 1
    resources: mem_mb=2000
    message: "{rule}: {output}"
    shell: RUN
