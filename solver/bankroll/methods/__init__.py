"""The ways of solving a case that need no table. They run in NumPy on every back end."""
