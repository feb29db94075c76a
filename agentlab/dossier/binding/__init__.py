"""Which figure a text gives to which subject, for the evidence check and the rubric alike."""
