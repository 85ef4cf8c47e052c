"""One pass of CFR, on each back end."""
