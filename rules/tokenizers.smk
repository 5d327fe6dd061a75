"""Grammars, and the n-gram counts under them."""


rule bank:
    input: inputs("bank")
    output: directory(OUTPUTS["bank"])
    params: **params("bank")
    log: "exp/log/bank/{name}.log"
    threads: 1
    resources: mem_mb=8000
    priority: 1
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule counts:
    input: inputs("counts")
    output: directory(OUTPUTS["counts"])
    params: **params("counts")
    log: "exp/log/counts/{name}.log"
    threads: 1
    resources: mem_mb=4000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)
