"""What each shard computes."""


def warm_up() -> None:
    pass
