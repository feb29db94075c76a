"""A stand-in for Gemini that answers from the request alone, with its timing and its rules."""
