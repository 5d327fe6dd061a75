"""The plan of jobs, which follows from the configuration. Each rule looks its own jobs up in it.

`STEP.made_by("folds")` is those of a job's inputs that the rule `folds` makes. The patterns of the outputs are in
phonolid/config/outputs.py, and the code of the jobs is in phonolid/workflow/jobs/RULE.py.
"""

import sys
import time
from pathlib import Path

from snakemake.utils import min_version

from phonolid.config.loading import config_files, load_config
from phonolid.config.outputs import OUTPUTS, PAPERS
from phonolid.workflow.job_logs import failures_since
from phonolid.workflow.ownership import refuse_foreign_files
from phonolid.workflow.plan import Plan
from phonolid.workflow.rules import Step, lift_default_rate_limit, lock_run, or_exit, run_job, target_outputs

min_version("9.10")

# phonolid reads the files itself, so that faults come with their file and line, and `no` stays a language.
GIVEN = workflow.config_settings
PLAN = Plan(or_exit(load_config, config_files(GIVEN.configfiles, Path(workflow.basedir)), GIVEN.config))
STARTED, LOCKS = time.time(), []


onstart:
    lift_default_rate_limit(workflow.scheduler)
    LOCKS.append(or_exit(lock_run))
    # Snakemake removes an output folder before its job starts, with anything that a user keeps there.
    or_exit(refuse_foreign_files, [output for job in workflow.dag.needrun_jobs() for output in job.output])


onerror:
    # Snakemake's own report of a failed job is long, and would be the last thing on the screen.
    for message in failures_since(STARTED):
        print(f"\nerror: {message}", file=sys.stderr)


wildcard_constraints:
    name="[^/]+",
    experiment="(?!shared/|archives/)[^/]+",
    system="[^/]+",
    corpus="[^/]+",
