"""Sound files as work to run and keep: measuring, regenerating, mixing and normalising them."""
