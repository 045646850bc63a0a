"""Puppet profiles: a puppet's parts, and the limits that probing measured for it."""
