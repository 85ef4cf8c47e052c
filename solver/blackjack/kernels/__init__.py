"""The sums over hands, on each back end."""
