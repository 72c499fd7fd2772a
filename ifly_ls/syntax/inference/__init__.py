"""The parts of `syntax.types`: reading expressions, looking names up, and guessing."""
