"""From manifests to features. The checks come first, so that bad input stops a run early."""


rule corpus:
    input: inputs("corpus")
    output: directory(OUTPUTS["corpus"])
    params: **params("corpus")
    log: "exp/log/corpus/{name}.log"
    threads: 1
    resources: mem_mb=2000
    priority: 3
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule segments:
    input: inputs("segments")
    output: directory(OUTPUTS["segments"])
    params: **params("segments")
    log: "exp/log/segments/{name}.log"
    threads: min(8, workflow.cores)
    resources: mem_mb=4000
    priority: 3
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule folds:
    input: inputs("folds")
    output: directory(OUTPUTS["folds"])
    params: **params("folds")
    log: "exp/log/folds/{name}.log"
    threads: 1
    resources: mem_mb=2000
    priority: 3
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule overlap:
    input: inputs("overlap")
    output: directory(OUTPUTS["overlap"])
    params: **params("overlap")
    log: "exp/log/overlap/{name}.log"
    threads: 1
    resources: mem_mb=2000
    priority: 3
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule source:
    input: inputs("source")
    output: directory(OUTPUTS["source"])
    params: **params("source")
    log: "exp/log/source/{name}.log"
    threads: 1
    resources: mem_mb=4000
    priority: 3
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule features:
    input: inputs("features")
    output: directory(OUTPUTS["features"])
    params: **params("features")
    log: "exp/log/features/{name}.log"
    threads: 1
    resources: mem_mb=2000
    priority: 1
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule kaldi_data:
    input: inputs("kaldi_data")
    output: directory(OUTPUTS["kaldi_data"])
    params: **params("kaldi_data")
    log: "exp/log/kaldi_data/{name}.log"
    threads: 1
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)


rule genders:
    input: inputs("genders")
    output: directory(OUTPUTS["genders"])
    params: **params("genders")
    log: "exp/log/genders/{name}.log"
    threads: 1
    resources: mem_mb=2000
    message: "{rule}: {output}"
    run: launch(rule, params, output, log, threads, resources)
