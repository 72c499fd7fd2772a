"""Small fitted networks, which turn named features into scores. `scripts/fit/` fits them."""
