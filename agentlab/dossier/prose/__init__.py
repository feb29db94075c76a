"""From a writer's draft to prose in which code has printed, checked and cited every figure."""
