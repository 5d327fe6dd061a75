"""Many recordings at once: where they are listed, the formats of their answers, and outputs that resume."""
