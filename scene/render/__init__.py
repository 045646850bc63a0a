"""What a renderer receives of the things that simulations move, and how that differs from the viewport."""
