"""The jobs: one module for each rule of the recipe, and `extractor` for what two of them share."""
