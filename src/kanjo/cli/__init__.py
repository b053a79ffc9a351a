"""The `kanjo` command: a module for each subcommand."""
