"""The path by which studios' checks import findings."""

from ..core.findings import Finding, Report, within

__all__ = ["Finding", "Report", "within"]
