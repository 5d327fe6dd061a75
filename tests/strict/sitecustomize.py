"""Makes a deprecation warning from our own code an error. `conftest.py` has every process of the tests load this."""

import warnings

OURS = r"(phonolid|benchmarks|tools|importing|miniature\w*|toy\w*|__main__)(\.|$)"
# scikit-learn blames its own code for most of its warnings.
FILTERS = [(DeprecationWarning, OURS), (PendingDeprecationWarning, OURS), (FutureWarning, rf"{OURS}|sklearn\.")]

for category, module in FILTERS:
    warnings.filterwarnings("error", category=category, module=module)
