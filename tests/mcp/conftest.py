from tests.knowledge.conftest import user

__all__ = ["user"]
