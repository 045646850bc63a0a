"""TOML files that people write, read against a JSON Schema, with every mistake named by its line."""
