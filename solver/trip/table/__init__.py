"""The table of V(t, x): its shape, its plan, and the loops of each back end."""
