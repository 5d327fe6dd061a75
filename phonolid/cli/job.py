"""`phonolid job`: runs one job of the recipe alone, in this process."""

import logging
import pdb
import traceback
from pathlib import Path

from phonolid.workflow.execution import write_output
from phonolid.workflow.job_file import JobFile
from phonolid.workflow.ownership import refuse_foreign_files


def main(file: Path, debug: bool) -> int:
    output = JobFile.read(file).output
    refuse_foreign_files([output])
    logging.basicConfig(format="%(message)s", level=logging.WARNING, force=True)
    logging.getLogger("phonolid").setLevel(logging.INFO)
    try:
        write_output(file, threads=1)
    except Exception as error:
        if not debug:
            raise
        traceback.print_exc()
        pdb.post_mortem(error.__traceback__)
        return 1
    print(f"Wrote {output}")
    return 0
