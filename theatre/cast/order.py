"""The path by which programs import `Order`."""

from ...cast.order import Order

__all__ = ["Order"]
