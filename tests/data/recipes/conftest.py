from tests.data.reading.conftest import recipes_loaded_once, system_recipes  # noqa: F401
