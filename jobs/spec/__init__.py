"""What a job says: reading it, checking it, and generating its cases."""
