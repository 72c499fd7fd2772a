"""Files to chunks, keywords and vectors. Everything stored here can be rebuilt."""
