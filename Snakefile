"""Any key under `experiments:` in config.yaml is a target: snakemake --cores 2 toy"""


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/recognisers.smk"
include: "rules/tokenizers.smk"
include: "rules/systems.smk"
include: "rules/evaluation.smk"
include: "rules/archives.smk"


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
    for step in (step for step in OUTPUTS if not step.startswith((PAPERS, "archive"))):

        rule:
            name: f"{experiment}.{step}"
            input: target_outputs(PLAN, experiment, step)
            message: f"done: {step}"
            localrule: True


for archive in PLAN.config.archives:

    rule:
        name: archive
        input: target_outputs(PLAN, archive)
        message: f"table: exp/archives/{archive}.tsv"
        localrule: True
