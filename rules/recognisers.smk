"""Phone recognisers, trained by Kaldi."""


rule recogniser:
    input: inputs("recogniser")
    output: directory(OUTPUTS["recogniser"])
    params: **params("recogniser")
    log: "exp/log/recogniser/{name}.log"
    threads: min(8, max(1, workflow.cores // 4))
    resources: mem_mb=8000
    priority: 2
    message: "{rule}: {output}"
    shell: RUN
