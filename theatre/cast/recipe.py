"""The path by which programs import `cast`."""

from ...cast.recipe import cast

__all__ = ["cast"]
