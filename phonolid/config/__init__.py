"""The configuration: its schema, its layers of YAML, sweeps, and the checks that span its sections."""
