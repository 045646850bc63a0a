"""Operators. Each reads its properties, calls one function of a lower layer, and reports."""
