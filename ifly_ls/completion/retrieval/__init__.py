"""What the repository holds that the next line may need, each piece with its likelihood."""
