import sys

from phonolid.cli.main import main

sys.exit(main())
