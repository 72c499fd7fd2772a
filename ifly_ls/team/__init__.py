"""The team server's client: its routes, uploads, and the user's consent to them."""
