"""What the user sets on a scene. Each module holds property groups in `CLASSES`, and a format number."""
