"""The jobs of the recipe: one module for each Snakemake rule."""
