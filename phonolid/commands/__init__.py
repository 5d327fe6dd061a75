"""What each subcommand does. Each has a `main` that takes its arguments and returns the exit status."""
