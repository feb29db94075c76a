"""What a good analyst would raise, kept only when it stands out from the data's own noise."""
