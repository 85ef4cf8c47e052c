"""What the subcommands share, and those that serve every game."""
