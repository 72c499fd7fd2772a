"""A small Llama or Qwen2 model on the CPU: its conversion, and its forward pass."""
