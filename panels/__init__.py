"""The sidebar. Panels draw reports and settings, and do no work."""
