"""Classifiers and back ends."""


rule classifier:
    input: inputs("classifier")
    output: directory(OUTPUTS["classifier"])
    params: **params("classifier")
    log: "exp/log/classifier/{name}.log"
    threads: 1
    resources: mem_mb=16000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule backend:
    input: inputs("backend")
    output: directory(OUTPUTS["backend"])
    params: **params("backend")
    log: "exp/log/backend/{experiment}/{system}.log"
    threads: 1
    resources: mem_mb=4000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)
