class InputError(ValueError):
    """Input that cannot be used. The message is a sentence for the chemist that names the cause."""
