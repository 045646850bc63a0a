"""A report for people and build servers: pages, plots, pictures and JUnit XML."""
