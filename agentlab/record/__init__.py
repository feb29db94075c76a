"""The recorder: a loopback proxy that journals the model calls of any program."""
