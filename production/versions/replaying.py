from ..verify import replayed as replayed
