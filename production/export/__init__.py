"""A version's rendered geometry as Alembic or USD, proven by importing it again."""
