from tests.executors.services import bubblewrap, engine

__all__ = ["bubblewrap", "engine"]
