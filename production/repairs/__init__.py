"""Repairs with proof: each is tried on a copy in workers, and reaches the open scene only when it is applied."""
