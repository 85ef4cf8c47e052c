"""The loops over states, for each back end."""
