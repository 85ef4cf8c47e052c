"""What all games share: the `Game` record, kinds of parameter, errors, and choosing a back end."""
