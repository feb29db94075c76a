"""Contract suites for plugin authors: subclass one in a pytest module. They need pytest."""
