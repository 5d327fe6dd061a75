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


for experiment in PLAN.config.experiments:

    rule:
        name: experiment
        input: target_outputs(PLAN, experiment)
        message: f"results: exp/{experiment}/results.tsv"
        localrule: True

    # EXPERIMENT.STEP stops after that step.
    for step in (step for step in OUTPUTS if step != PAPERS):

        rule:
            name: f"{experiment}.{step}"
            input: target_outputs(PLAN, experiment, step)
            message: f"done: {step}"
            localrule: True
