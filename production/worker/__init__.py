"""What runs inside a worker. A job is a function that takes and returns JSON values, and may yield progress."""
