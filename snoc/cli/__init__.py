"""The `snoc` command. Each subcommand imports its library when it runs, so help is instant."""
