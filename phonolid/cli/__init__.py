"""The `phonolid` command. Each subcommand's module has a `main` that returns the exit status."""
