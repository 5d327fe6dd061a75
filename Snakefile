"""Any key under `experiments:` in config.yaml is a target: snakemake --cores 2 toy"""


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/recognisers.smk"
include: "rules/tokenizers.smk"
include: "rules/systems.smk"
include: "rules/evaluation.smk"


rule help:
    default_target: True
    localrule: True
    run:
        print("Name an experiment:", ", ".join(PLAN.targets))


for experiment, outputs in PLAN.targets.items():

    rule:
        name:
            experiment
        input:
            outputs,
        message:
            f"results: exp/{experiment}/results.tsv"
        localrule: True
